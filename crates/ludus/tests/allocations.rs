//! What raster allocates. This watches the whole process's heap, so it has a binary to itself, and one test.
#![allow(unsafe_code)]

#[allow(dead_code)]
#[path = "library/raster/host.rs"]
mod host;

use host::*;
use ludus::embed::{Pen, Viewport, wgpu};
use ludus::{Camera, Material, Mesh, MeshId, SceneBuilder, Shading, Texture, Transform};
use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

struct Watcher;

#[global_allocator]
static WATCHER: Watcher = Watcher;
static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// While this is borrowed, allocations are the watcher's own.
    static TRACES: RefCell<Option<&'static mut Vec<Backtrace>>> = const { RefCell::new(None) };
}

// SAFETY: every call is passed on to the system's allocator, unchanged.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        TRACES.with(|traces| {
            // A panic allocates while it holds the lock that a capture takes.
            if let Ok(Some(traces)) = traces.try_borrow_mut().as_deref_mut()
                && !std::thread::panicking()
            {
                traces.push(Backtrace::force_capture());
            }
        });
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The traces of the allocations that Ludus makes itself, or through any library but wgpu.
fn own_allocations(work: impl FnOnce()) -> Vec<String> {
    TRACES.set(Some(Box::leak(Box::default())));
    work();
    let traces = std::mem::take(TRACES.take().unwrap());
    let is_own = |trace: &String| {
        // A function's type arguments say nothing of whose code it is.
        let mut lines = trace.lines().map(|line| line.rsplit(": <").next().unwrap().split('<').next().unwrap());
        let is_ours = |line: &str| ["ludus_", "ludus::", "crates/ludus", "./src/"].iter().any(|it| line.contains(it));
        lines.find(|line| line.contains("wgpu") || is_ours(line)).is_some_and(|line| !line.contains("wgpu"))
    };
    traces.iter().map(ToString::to_string).filter(is_own).collect()
}

fn a_steady_frame_allocates_nothing() {
    let scene = yard([0.0; 3]).build();
    let (stage, target) =
        (HOST.context.prepare(&scene).unwrap(), HOST.target(SIDE, SIDE, wgpu::TextureFormat::Rgba16Float));
    let (chosen, sprite) = (scene.instances().nth(1).unwrap().0, Texture::from_srgb(1, 1, vec![[255; 4]]).unwrap());
    for shading in [Shading::Clustered, Shading::Deferred] {
        let mut view = HOST.view(plain(shading));
        let pipelines = HOST.context.pipeline_count();
        let mut frame = |step: u8| {
            let mut overlay = view.overlay();
            overlay.clear();
            overlay.sphere([0.0; 3], 1.0, Pen::new([1.0; 4], 2.0));
            overlay.text([0.0; 2], "steady", 12.0, [1.0; 4]);
            overlay.sprite([0.0, 0.0, 4.0, 4.0], &sprite, [1.0; 4]).unwrap();
            overlay.outline(&[chosen], Pen::new([1.0; 4], 2.0));
            let camera = Camera::look_at([f32::from(step % 2), -6.0, 5.0], [0.0; 3]).unwrap();
            HOST.submit(|encoder| view.draw(encoder, &target, Viewport::new(SIDE, SIDE), &stage, &camera)).unwrap();
        };
        assert!(!own_allocations(|| frame(0)).is_empty(), "the first frame must be seen to allocate");
        (1..4).for_each(&mut frame);
        assert_eq!(own_allocations(|| (4..6).for_each(&mut frame)).first(), None);
        assert_eq!(HOST.context.pipeline_count(), pipelines);
    }
}

fn a_thousand_replacements_resizes_and_failures_leave_memory_flat() {
    let mut builder = SceneBuilder::new();
    let moving = add(&mut builder, square(1.0), Material::diffuse([0.5; 3]), [0.0; 3]);
    add(
        &mut builder,
        Mesh::cuboid([0.0; 3], [0.1; 3]),
        Material::diffuse([0.5; 3]).with_emission([5.0; 3]),
        [0.0, 0.0, 1.0],
    );
    let (base, target) = (builder.build(), HOST.target(SIDE, SIDE, wgpu::TextureFormat::Rgba16Float));
    let material = base.materials().next().unwrap().0;
    let (mut stage, mut view) = (HOST.context.prepare(&base).unwrap(), HOST.view(plain(Shading::Forward)));
    let mut cycle = |number: u16| {
        let textured = |width: u32| {
            let (mut builder, share) = (base.edit(), f32::from(number) / 2000.0);
            let texture =
                builder.add_texture(Texture::from_linear(width, 1, vec![[share; 4]; width as usize]).unwrap());
            builder.set_material(material, Material::diffuse(texture)).unwrap();
            builder.set_mesh(MeshId(0), square(1.0 + share)).unwrap();
            builder.set_transform(moving, Transform::IDENTITY.translated([share, 0.0, 0.0])).unwrap();
            builder.build()
        };
        stage = stage.update(&textured(64)).unwrap();
        assert!(stage.update(&textured(8193)).is_err());
        HOST.submit(|encoder| {
            view.draw(encoder, &target, Viewport::new(u32::from(number % 50), 9), &stage, &above()).unwrap();
            assert!(view.draw(encoder, &target, Viewport::new(99, 9), &stage, &above()).is_err());
        });
        let gpu = HOST.context.memory();
        ([gpu.geometry, gpu.textures, gpu.shadows, gpu.views], gpu.lighting, LIVE_BYTES.load(Relaxed))
    };
    let warm = (0..100).map(&mut cycle).last().unwrap();
    let last = (100..1100).map(&mut cycle).last().unwrap();
    println!("after 100 cycles {warm:?}, and after 1,100 {last:?}");
    // The lamp's groups follow the scene's size, which has grown. A leak of 16 bytes a cycle would show on the heap.
    assert!(last.0 == warm.0 && last.1 <= warm.1 && last.2 < warm.2 + 16_000, "{warm:?}, then {last:?}");
}

#[test]
fn raster_holds_its_memory() {
    // A debug build of wgpu captures backtraces where it may, and a capture from inside another one deadlocks.
    // SAFETY: this is the binary's only test, and it has started no thread yet.
    unsafe { std::env::set_var("RUST_LIB_BACKTRACE", "0") };
    a_thousand_replacements_resizes_and_failures_leave_memory_flat();
    a_steady_frame_allocates_nothing();
}
