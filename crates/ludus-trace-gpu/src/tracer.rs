//! Runs a render's batches, one at a time, and checks that each finished every path.

use crate::contest::Contest;
use crate::film::{self, Page, PendingImage};
use crate::records::{Dispatch, Status};
use crate::spread::{REGION_PLACES, Spread};
use crate::{GpuScene, GpuSight, Kernel};
use ludus_accel::pack::camera::camera_rays;
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, Readback, is_hardware};
use ludus_scene::{Component, Integral, Matte, Traversal};
use ludus_trace_cpu::Film;
use ludus_trace_cpu::film::{FailedSample, Overflows, SampleAddress};
use ludus_trace_cpu::guiding::{Guide, Tutor};
use ludus_trace_cpu::optical::OpticalFault;
use ludus_trace_cpu::schedule::{Batch, Schedule};
use ludus_trace_cpu::single_path::key_of;
use std::sync::Arc;
use web_time::{Duration, Instant};
use wgpu::BufferUsages;

/// The most samples that one invocation traces. With more, a few slow pixels would hold a dispatch up.
const MAX_PASS_SAMPLES: u32 = 128;
/// A guide is learned this many times earlier than it is needed, counted in samples, so that the GPU seldom waits for it.
const FORESIGHT: u32 = 8;
/// A dispatch has rows of at most this many workgroups.
const GROUPS_ACROSS: u32 = 256;

#[derive(Debug)]
struct BoundPage {
    page: Page,
    work: wgpu::Buffer,
    /// It is made for each group.
    bind_group: Option<wgpu::BindGroup>,
}

/// A batch that has been submitted at least once.
#[derive(Debug)]
struct Running {
    batch: Batch,
    started: Instant,
    finished_paths: u64,
    status: Readback,
}

#[derive(Debug)]
pub struct GpuTracer {
    gpu: Gpu,
    pub scene: GpuScene,
    pub kernel: Kernel,
    integral: Integral,
    pages: Vec<BoundPage>,
    spread: Option<Spread>,
    /// The number of the schedule's group that the device has, and whether its samples are spread.
    sent_group: (u64, bool),
    camera: wgpu::Buffer,
    status: wgpu::Buffer,
    schedule: Schedule,
    running: Option<Running>,
    /// The means and the mattes that the schedule waits for.
    judging: Option<(PendingImage, Option<PendingImage>)>,
    contest: Contest,
    /// The most paths in the next batch, if that is the first with ray queries.
    trial_paths: Option<u32>,
    tutor: Option<Tutor>,
    /// The guide that the batches follow, and its copy on the device.
    guide: Option<(Arc<Guide>, wgpu::Buffer)>,
    /// The kernel that they run, if they follow one. It is an error if that has failed to compile.
    guided_kernel: Option<Result<wgpu::ComputePipeline>>,
    /// The sample whose guide, or whose kernel, the next batch waits for.
    awaited: Option<u32>,
    /// For how long [`Self::wait`] has waited for that kernel.
    pub compile_time: Duration,
    pub overflows: Overflows,
}

impl GpuTracer {
    pub fn new(gpu: &Gpu, scene: GpuScene, kernel: Kernel, integral: &Integral) -> Result<Self> {
        // A software adapter has few lanes.
        Self::with_spreading(gpu, scene, kernel, integral, is_hardware(&gpu.info))
    }

    /// With `may_spread`, the samples of a few pixels are traced side by side. The sums are the same either way.
    pub fn with_spreading(
        gpu: &Gpu,
        scene: GpuScene,
        kernel: Kernel,
        integral: &Integral,
        may_spread: bool,
    ) -> Result<Self> {
        integral.check()?;
        let camera = camera_rays(integral, scene.origin);
        let camera = gpu.upload("camera", bytemuck::bytes_of(&camera), BufferUsages::UNIFORM);
        let bind = |page: Page| {
            let work = gpu.upload("dispatch", &[0; size_of::<Dispatch>()], BufferUsages::UNIFORM);
            BoundPage { page, work, bind_group: None }
        };
        let pages = film::allocate(gpu, integral)?.into_iter().map(bind).collect();
        gpu.check()?;
        let first_batch_paths = match integral.traversal {
            Traversal::Loop => 1 << 8,
            _ if is_hardware(&gpu.info) => 1 << 18,
            _ => 1 << 13,
        };
        let schedule = Schedule::new([integral.width, integral.height], first_batch_paths);
        let status_bytes = (size_of::<Status>() + 4 * schedule.regions.count()).next_multiple_of(16) as u64;
        let status =
            gpu.buffer("status", status_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        let mut tracer = Self {
            gpu: gpu.clone(),
            scene,
            kernel,
            integral: integral.clone(),
            pages,
            spread: may_spread.then(|| Spread::new(gpu, integral)).flatten(),
            sent_group: (0, false),
            camera,
            status,
            schedule,
            running: None,
            judging: None,
            contest: Contest::new(gpu, integral),
            trial_paths: None,
            tutor: None,
            guide: None,
            guided_kernel: None,
            compile_time: Duration::ZERO,
            awaited: None,
            overflows: Overflows::default(),
        };
        // A dispatch with no samples makes the driver clear the film and load the kernel now. That work would otherwise
        // distort the timing of the first batch.
        tracer.send_group();
        tracer.dispatch(&Batch::EMPTY);
        gpu.check().map(|()| tracer)
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub fn sight(&self) -> GpuSight {
        GpuSight::new(&self.gpu, &self.scene, &self.kernel)
    }

    pub fn is_on_hardware(&self) -> bool {
        is_hardware(&self.gpu.info)
    }

    pub fn integral(&self) -> &Integral {
        &self.integral
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = &Page> {
        self.pages.iter().map(|bound| &bound.page)
    }

    /// See [`Schedule::set_noise`]. It must have no samples yet.
    pub fn set_noise(&mut self, noise: Option<f32>) {
        self.schedule.set_noise(noise);
    }

    /// It must have no samples yet. A scene that takes all of the device's bindings cannot be guided.
    pub fn set_tutor(&mut self, tutor: Option<Tutor>) -> Result<()> {
        if !self.scene.has_spare_binding && tutor.as_ref().is_some_and(Tutor::is_forced) {
            let message = "the scene takes all of this GPU's storage buffers, and a guide needs one more";
            return Err(Error::new(ErrorCode::InvalidSettings, message, "set guiding to auto or off, or use the CPU"));
        }
        self.tutor = tutor.filter(|_| self.scene.has_spare_binding);
        Ok(())
    }

    /// See [`Schedule::set_batch_paths`].
    pub fn set_batch_paths(&mut self, paths: u32) {
        self.schedule.set_batch_paths(self.trial_paths.map_or(paths, |most| paths.min(most)));
    }

    /// Restarts in the same memory. The integral must have been checked, and must have the same size, sampler and
    /// traversal.
    pub fn restart(&mut self, integral: &Integral) {
        let camera = camera_rays(integral, self.scene.origin);
        self.gpu.queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&camera));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.pages().for_each(|page| encoder.clear_buffer(&page.sums, 0, None));
        self.gpu.queue.submit([encoder.finish()]);
        self.schedule.restart();
        self.contest.restart();
        self.tutor.iter_mut().for_each(|tutor| tutor.restart(integral));
        self.awaited = None;
        (self.integral, self.running, self.judging, self.overflows) =
            (integral.clone(), None, None, Overflows::default());
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some() || self.judging.is_some()
    }

    /// Starts the next batch towards `target` samples a pixel, unless one is running.
    pub fn submit(&mut self, target: u32) {
        if self.is_running() {
            return;
        } else if self.schedule.needs_judging() {
            let mattes =
                self.integral.rules.has_alpha.then(|| PendingImage::start(&self.gpu, &self.kernel, self.pages(), None));
            self.judging = Some((self.start_read(Component::Total), mattes));
            return;
        }
        let paths_left = self.schedule.total_paths(target).saturating_sub(self.schedule.finished_paths);
        let Some(target) = self.follow_tutor(target) else { return };
        self.send_group();
        if let Some(batch) = self.schedule.next_batch(target) {
            self.contest.consider(&self.gpu, (&self.scene, &self.kernel), &self.integral, paths_left);
            self.running =
                Some(Running { started: Instant::now(), finished_paths: 0, status: self.dispatch(&batch), batch });
        }
    }

    /// Gives the device the next batch's guide, and returns the samples up to which that holds. `None` while it is being learned.
    fn follow_tutor(&mut self, target: u32) -> Option<u32> {
        let Some(tutor) = self.tutor.as_mut().filter(|_| self.schedule.next_batch(target).is_some()) else {
            return Some(target);
        };
        let first = self.integral.first_sample;
        let sample = first + self.schedule.complete_samples;
        tutor.learn_ahead(sample.max(1).saturating_mul(FORESIGHT).clamp(sample, sample.max(first + target - 1)));
        let (term, expects_guide) = (tutor.term_of(sample), tutor.expects_guide());
        if let Some((guide, _)) = &term {
            self.send_guide(guide.as_ref());
        }
        let (scene, kernel) = self.contender();
        let compiled = expects_guide.then(|| kernel.guided(&self.gpu, scene)).flatten();
        let term = term.filter(|(guide, _)| guide.is_none() || compiled.is_some());
        self.awaited = term.is_none().then_some(sample);
        let (guide, end) = term?;
        self.guided_kernel = compiled.filter(|_| guide.is_some());
        self.guided_kernel.iter().all(Result::is_ok).then_some(target.min(end - first))
    }

    fn send_guide(&mut self, guide: Option<&Arc<Guide>>) {
        if guide.map(Arc::as_ptr) != self.guide.as_ref().map(|it| Arc::as_ptr(&it.0)) {
            let upload = |it: &Guide| self.gpu.upload("guide", bytemuck::cast_slice(&it.rows), BufferUsages::STORAGE);
            (self.guide, self.sent_group.0) = (guide.map(|it| (it.clone(), upload(it))), 0);
            self.contest.restart();
        }
    }

    /// The scene and the kernel of the next batch.
    fn contender(&self) -> (&GpuScene, &Kernel) {
        self.contest.challenger().map_or((&self.scene, &self.kernel), |(scene, kernel)| (scene, kernel))
    }

    fn pipeline(&self) -> &wgpu::ComputePipeline {
        self.guided_kernel.iter().flatten().next().unwrap_or(&self.contender().1.render)
    }

    /// Tells the device which regions take samples, if they have changed.
    fn send_group(&mut self) {
        if self.sent_group.0 == self.schedule.group_number {
            return;
        }
        let (gpu, across) = (&self.gpu, self.schedule.regions.across());
        let regions =
            Vec::from_iter(self.schedule.group().iter().map(|region| (region % across) | (region / across) << 16));
        gpu.queue.write_buffer(&self.status, size_of::<Status>() as u64, bytemuck::cast_slice(&regions));
        let layout = self.pipeline().get_bind_group_layout(1);
        let room = self.spread.as_mut().and_then(|it| it.room_for(gpu, regions.len()));
        for BoundPage { page, work, bind_group } in &mut self.pages {
            let resources = [&*work, &self.camera, room.as_ref().map_or(&page.sums, |it| &it.0), &self.status];
            let resources = resources.into_iter().chain(self.guide.as_ref().map(|it| &it.1));
            *bind_group = Some(gpu.bind_group(&layout, resources.map(wgpu::Buffer::as_entire_binding)));
        }
        self.sent_group = (self.schedule.group_number, room.is_some());
        self.schedule.max_pass_samples = room.map_or(MAX_PASS_SAMPLES, |it| it.1);
    }

    /// Collects the running batch if it has ended. Never blocks. If a sample fails, every other sample so far is kept.
    pub fn poll(&mut self) -> Result<()> {
        self.gpu.poll()?;
        self.guided_kernel.clone().transpose()?;
        if let Some((means, mattes)) =
            self.judging.take_if(|(means, mattes)| means.is_ready() && mattes.iter().all(PendingImage::is_ready))
        {
            self.schedule.judge(&means.read()?.0, mattes.map(PendingImage::read_mattes).transpose()?.as_deref());
        }
        let Some(running) = self.running.take_if(|running| running.status.is_ready()) else { return Ok(()) };
        let status: Status = running.status.read(bytemuck::pod_read_unaligned)?;
        let address = |[x, y, sample, depth]: [u32; 4]| SampleAddress { x, y, sample, depth };
        self.overflows.add(status.overflows.into(), (status.overflows > 0).then(|| address(status.overflowed_sample)));
        if let Some(fault) = OpticalFault::from_number(status.fault) {
            return Err(FailedSample(address(status.bad_sample), fault).into());
        }
        let finished_paths = running.finished_paths + u64::from(status.finished_paths);
        if finished_paths == running.batch.paths {
            let took = running.started.elapsed();
            self.schedule.finish(&running.batch, took);
            self.schedule.guided_paths += self.guide.as_ref().map_or(0, |_| finished_paths);
            let starts_trial = self.contest.observe(finished_paths as f64 / took.as_secs_f64());
            self.trial_paths = starts_trial.then_some((finished_paths / 8) as u32);
            if let Some(paths) = self.trial_paths {
                self.schedule.set_batch_paths(paths);
            }
        } else if status.finished_paths > 0 && finished_paths < running.batch.paths && !self.sent_group.1 {
            // The driver cut some loops short. Each pixel stores its own sample count, so repeating the dispatch
            // continues from there.
            self.running = Some(Running { finished_paths, status: self.dispatch(&running.batch), ..running });
        } else {
            let message = format!("the GPU finished {finished_paths} of a batch's {} paths", running.batch.paths);
            return Err(Error::new(
                ErrorCode::Device,
                message,
                "use --traversal bvh, lower the depth, update the driver, or use --device cpu",
            ));
        }
        Ok(())
    }

    /// Blocks until the running batch has ended, and collects it, or else until the next one's guide has come a step nearer.
    pub fn wait(&mut self) -> Result<()> {
        if let Some((tutor, sample)) = self.tutor.as_mut().zip(self.awaited.take()) {
            if tutor.term_of(sample).is_none() {
                tutor.finish_lesson();
            } else {
                let (start, (scene, kernel)) = (Instant::now(), self.contender());
                kernel.wait_for_guided(&self.gpu, scene)?;
                self.compile_time += start.elapsed();
            }
        }
        while self.is_running() {
            self.gpu.wait()?;
            self.poll()?;
        }
        Ok(())
    }

    /// Starts reading the film, as it will be after the work that has been submitted.
    pub fn start_read(&self, component: Component) -> PendingImage {
        PendingImage::start(&self.gpu, &self.kernel, self.pages(), Some(component))
    }

    /// Reads each pixel's mean and sample count, and blocks until they arrive.
    pub fn read(&self, component: Component) -> Result<(Vec<glam::Vec3>, Vec<u32>)> {
        film::read_means(&self.gpu, &self.kernel, self.pages(), self.integral.pixel_count(), component)
    }

    /// Reads each pixel's matte if the picture has alpha, and blocks until they arrive.
    pub fn read_mattes(&self) -> Result<Option<Vec<Matte>>> {
        let read = || film::read_mattes(&self.gpu, &self.kernel, self.pages(), self.integral.pixel_count());
        self.integral.rules.has_alpha.then(read).transpose()
    }

    /// Reads the film's raw sums, and blocks until they arrive.
    pub fn film(&mut self) -> Result<Film> {
        self.wait()?;
        film::download(&self.gpu, self.pages(), &self.integral)
    }

    /// Continues from saved sums. `film` must have been rendered with this tracer's integral.
    pub fn resume(&mut self, film: &Film, schedule_words: &[u32]) -> Result<()> {
        self.schedule.resume(&film.counts(), schedule_words)?;
        (self.running, self.judging, self.overflows) = (None, None, film.overflows());
        film::upload(&self.gpu, self.pages(), film)
    }

    fn dispatch(&self, batch: &Batch) -> Readback {
        let Integral { width, height, depth, seed, first_sample, .. } = self.integral;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let (status_bytes, taken_at) = (size_of::<Status>() as u64, std::mem::offset_of!(Status, taken) as u64);
        encoder.clear_buffer(&self.status, 0, Some(status_bytes));
        let (regions, spreading) = (batch.places.len() as u32, self.spread.as_ref().filter(|_| self.sent_group.1));
        // The entries of samples that are spread start empty, so their numbers count from the batch's first.
        let done = spreading.map_or(0, |_| self.schedule.complete_samples.min(batch.sample_count));
        let spread = spreading.map_or(0, |_| (batch.sample_count - done).max(2).next_power_of_two().ilog2());
        for BoundPage { page, work, bind_group } in &self.pages {
            let dispatch = Dispatch {
                size: [width, height],
                rows: page.rows,
                seed: key_of(seed).into(),
                first_sample: first_sample + done,
                sample_count: batch.sample_count - done,
                first_region: batch.places.start as u32,
                depth,
                place_count: regions * REGION_PLACES,
                // A software driver limits the iterations of an invocation, and runs few at a time anyway.
                most_pixels: if is_hardware(&self.gpu.info) { u32::MAX } else { 1 },
                zero: 0,
                spread,
                padding: [0; _],
            };
            self.gpu.queue.write_buffer(work, 0, bytemuck::bytes_of(&dispatch));
            encoder.clear_buffer(&self.status, taken_at, Some(4));
            spreading.iter().for_each(|it| it.clear(&mut encoder, &dispatch));
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(self.pipeline());
            self.contender().0.bind(&mut pass);
            pass.set_bind_group(1, bind_group.as_ref(), &[]);
            pass.dispatch_workgroups(regions.min(GROUPS_ACROSS), regions.div_ceil(GROUPS_ACROSS), 1 << spread);
            drop(pass);
            spreading
                .iter()
                .for_each(|it| it.gather((&self.gpu, &self.kernel), &mut encoder, &dispatch, page, &self.status));
        }
        let status = Readback::filled_by(&self.gpu, &mut encoder, status_bytes, |encoder, copy| {
            encoder.copy_buffer_to_buffer(&self.status, 0, copy, 0, status_bytes)
        });
        self.gpu.queue.submit([encoder.finish()]);
        status
    }
}
