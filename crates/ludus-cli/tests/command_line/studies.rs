use super::*;

const QUICK: &str = "--size 24x24 --spp 8 --seeds 3 --seconds 0.01 --depth 1 --device cpu";

fn error_of(entry: &Value) -> f64 {
    entry["equal_samples"]["relative_mse"]["mean"].as_f64().unwrap()
}

#[test]
fn a_study_ranks_its_entries_keeps_its_reference_and_writes_three_files() {
    let folder = folder_with(&[]);
    let command = format!("study builtin:many-lights path path:resampled-form-factor {QUICK}");
    let first = ludus(&folder, &command).json["study"].take();
    assert!(error_of(&first["entries"][1]) < 0.7 * error_of(&first["entries"][0]), "{first}");
    assert!(first["counted_pixels"].as_u64().unwrap() < 24 * 24 && first["references"].as_array().unwrap().len() == 1);
    let again = ludus(&folder, &command).json["study"].take();
    assert_eq!([&first, &again].map(|it| it["references"][0]["was_cached"].as_bool()), [Some(false), Some(true)]);
    assert_eq!(
        first["entries"][0]["equal_samples"]["relative_mse"],
        again["entries"][0]["equal_samples"]["relative_mse"]
    );
    let read = |name: &str| std::fs::read_to_string(folder.path().join("study").join(name)).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&read("study.json")).unwrap()["study"]["entries"], again["entries"]);
    let points: usize =
        again["entries"].as_array().unwrap().iter().map(|it| it["curve"].as_array().unwrap().len()).sum();
    assert_eq!(read("study.csv").lines().count(), 1 + points);
    assert!(read("study.html").matches("<polyline").count() == 4 && !read("study.html").contains("http"));
}

#[cfg(unix)]
#[test]
#[ignore = "long: cargo xtask full"]
fn a_study_warns_of_other_integrals_and_of_bias_and_keeps_names_as_text() {
    let (folder, name) = (folder_with(&[]), "=1+1,\"<img>:x");
    ludus(&folder, &format!("render-graph new {name} --template compute-ray-tracing"));
    ludus(&folder, "import builtin:cornell-box -o @<b>.world.json");
    let shader = folder.path().join(name).join("main_shaders/shade.wgsl");
    std::fs::write(
        &shader,
        std::fs::read_to_string(&shader).unwrap().replace("bsdf * cosine * arriving", "3.0 * bsdf * arriving"),
    )
    .unwrap();
    let run = ludus(
        &folder,
        &format!("study @<b>.world.json {name}:Default:output path --size 24x24 --seeds 2 --depth 2 -o a/b.html"),
    );
    let warnings = run.json["study"]["warnings"].to_string();
    assert!(
        warnings.contains("different integrals") && warnings.contains(":output stops falling between"),
        "{}",
        run.stderr
    );
    let [page, table] = ["a/b.html", "a/b.csv"].map(|file| std::fs::read_to_string(folder.path().join(file)).unwrap());
    assert!(!page.contains("<img>") && !page.contains("<b>") && page.contains("&lt;img&gt;"));
    assert!(
        table
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("'@<b>.world.json,\"'=1+1,\"\"<img>:x:Default:output\",direct light,1,"),
        "{table}"
    );
}

#[test]
fn a_study_refuses_an_entry_by_name_before_it_renders() {
    let folder = folder_with(&[]);
    for (entry, words) in [
        ("no-such", "render-graph templates"),
        ("veach-guibas-mis:lights", "lightSamplingOutput"),
        ("veach-guibas-mis:MIS_HEURISTIC=9", "MIS_HEURISTIC"),
        ("path:fast", "resampled-form-factor"),
        ("line-sampling:visibleFractionOutput", "declares no integral"),
    ] {
        let run = ludus(&folder, &format!("study builtin:slats path {entry} --size 24x24 --spp 8"));
        assert!(run.code == 1 && run.stderr.contains(words), "{entry}: {}", run.stderr);
    }
    assert!(!folder.path().join("study/references").exists());
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_graph_of_half_the_view_is_studied_at_full_size_and_a_bright_one_is_named() {
    let command =
        "study builtin:cornell-box rao-blackwell-mh --size 15x15 --seeds 4 --seconds 0.0001 --reference-spp 64";
    let study = ludus(&folder_with(&[]), command).json["study"].take();
    assert!(study["size"][0] == 15 && study["warnings"].to_string().contains("times as bright"), "{study}");
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_warm_up_and_a_camera_path_lead_to_one_frame() {
    let (folder, quick) =
        (folder_with(&[]), "--size 32x32 --look-at 0,3,3,0,0,0 --seeds 3 --seconds 0.0001 --reference-spp 1024");
    let leads = ["--spp 1", "--warm-up 8", "--warm-up 8 --via 0.4,3,3,0,0,0 --via 0.2,3,3,0,0,0", "--orbit -5"];
    let studies = leads.map(|lead| {
        ludus(&folder, &format!("study builtin:light-field restir-di {quick} {lead}")).json["study"].take()
    });
    let [cold, warm @ ..] = studies.each_ref().map(|it| error_of(&it["entries"][0]));
    assert!(warm.iter().all(|it| *it < 0.5 * cold) && warm[0] != warm[1], "{cold} {warm:?}");
    assert_eq!((&studies[3]["samples"], &studies[3]["lead_in"]["frames"]), (&1.into(), &32.into()));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn reuse_has_its_gain() {
    let (folder, no_history) = (folder_with(&[]), "restir-gi:IS_RESTIR_GI_TEMPORAL_ENABLED=false");
    let no_reuse = format!("{no_history}:IS_RESTIR_GI_SPATIAL_ENABLED=false");
    for (scene, technique, baseline, lead, most) in [
        ("light-field", "restir-di", "compute-ray-tracing", "--warm-up 32", 0.25),
        ("light-field", "restir-di", "restir-di:IS_RESTIR_TEMPORAL_ENABLED=false", "--orbit 20", 1.0),
        ("cornell-box", "restir-gi", &no_reuse, "--warm-up 32", 0.5),
        ("cornell-box", "restir-gi", no_history, "--orbit 20", 1.0),
    ] {
        let run = ludus(
            &folder,
            &format!("study builtin:{scene} {technique} {baseline} --size 128x96 --seconds 0.001 {lead}"),
        );
        assert_eq!(run.code, 0, "{}", run.stderr);
        let ratio = error_of(&run.json["study"]["entries"][0]) / error_of(&run.json["study"]["entries"][1]);
        println!("{technique} over {baseline} {lead}: {ratio:.4}");
        assert!(ratio < most, "{technique} on {scene}: {ratio}");
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn each_light_sampling_technique_has_its_gain() {
    let folder = folder_with(&[]);
    let (polygonal, weighted) =
        ("polygonal-light-sampling", "polygonal-light-sampling:PROJECTED_SOLID_ANGLE_MIS_VISIBILITY=1");
    for (scene, technique, baseline, region, most) in [
        ("many-lights", "ris-projected-solid-angle", "veach-guibas-mis", "", 0.7),
        ("penumbra", polygonal, weighted, "--region 0,30,64,60", 0.8),
        ("penumbra", polygonal, weighted, "--region 64,30,128,60", 0.95),
        ("penumbra", polygonal, "polygonal-light-sampling:projectedSolidAngleOutput", "", 1.0),
        ("luminaire", "slice-sampling-luminaire", "slice-sampling-luminaire:uniformAreaOutput", "", 0.25),
        (
            "luminaire",
            "slice-sampling-luminaire:sliceSamplingOutput",
            "slice-sampling-luminaire:uniformAreaOutput",
            "",
            0.25,
        ),
        ("slats", "salesin-jarosz-lines", "salesin-jarosz-lines:pointSamplingOutput:POINT_LINE_POINT_COUNT=2", "", 1.0),
        ("slats", "salesin-jarosz-lines", "salesin-jarosz-lines:pointSamplingOutput", "", 0.5),
        (
            "reflectors",
            "one-more-vertex-nee:geometrySamplingOutput",
            "one-more-vertex-nee:bsdfSamplingOutput",
            "",
            0.25,
        ),
        ("light-field", "tiled-vbuffer-nee", "veach-guibas-mis", "", 0.5),
    ] {
        let run = ludus(
            &folder,
            &format!(
                "study builtin:{scene} {technique} {baseline} --size 128x96 --seconds 0.01 --reference-spp 8192 {region}"
            ),
        );
        assert_eq!(run.code, 0, "{}", run.stderr);
        let ratio = error_of(&run.json["study"]["entries"][0]) / error_of(&run.json["study"]["entries"][1]);
        println!("{technique} over {baseline} {region}: {ratio:.4}");
        assert!(ratio < most, "{technique} on {scene}: {ratio}");
    }
}
