// The forks whose further branches a lane has yet to trace.
#define_import_path ludus::forks
#import ludus::guide_records::Fork
#import ludus::ray::Hit

struct KeptFork {
    fork: Fork,
    hit: Hit,
    scramble: u32,
}

// Each fork at least halves a path's allowance of branches.
var<private> forks: array<KeptFork, 3>;
var<private> fork_count: u32;

fn push_fork(kept: KeptFork) {
    forks[fork_count] = kept;
    fork_count++;
}

fn has_forks() -> bool {
    return fork_count > 0u;
}

fn forget_forks() {
    fork_count = 0u;
}

// The latest fork. Its `further_branches` is the number of the branch to trace.
fn take_branch() -> KeptFork {
    let kept = forks[fork_count - 1u];
    forks[fork_count - 1u].fork.further_branches--;
    fork_count -= u32(kept.fork.further_branches == 1u);
    return kept;
}
