fn ludus_trace(queries: Queries, ray: ludus::ray::Ray, holes: ludus::ray::RayFilter, is_shadow: bool) -> ludus::ray::Hit {
    return ludus::traversal::traverse(ray, holes, is_shadow);
}
