fn ludus_trace(queries: Queries, ray: ludus::ray::Ray, holes: ludus::ray::RayFilter, is_shadow: bool) -> ludus::ray::Hit {
    if is_shadow {
        return ludus::ray::Hit(0.0, select(ludus::records::NONE, 0u, ludus::traversal::trace_any(ray, holes)), 0u, vec2(0.0));
    }
    return ludus::traversal::trace_closest(ray, holes);
}
