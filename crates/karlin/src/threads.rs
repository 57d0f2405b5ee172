//! How many threads a piece of work gets. No result depends on it.

use karlin_core::{Error, ErrorKind, Result};

/// Threads beyond this many for each core only cost memory.
const MOST_PER_CORE: usize = 4;

/// Runs `work` with a rayon pool of `num_threads` as the current one. With None, the pool has a
/// thread for every core that the job was given.
pub fn with_threads<T: Send>(
    num_threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    pool(num_threads)?.install(work)
}

pub(crate) fn pool(num_threads: Option<usize>) -> Result<rayon::ThreadPool> {
    let count = match num_threads {
        Some(0) => return Err(Error::input("-num_threads 0: it must be 1 or more")),
        Some(1) => 1,
        Some(asked) => asked.min(MOST_PER_CORE * cores()),
        None => cores().min(granted_cores(variable).unwrap_or(usize::MAX)),
    };
    let mut builder = rayon::ThreadPoolBuilder::new().num_threads(count);
    if cfg!(debug_assertions) {
        // A kernel that is not optimised, as in a debug build, has a stack frame of megabytes.
        builder = builder.stack_size(64 << 20);
    }
    let refused = |cause| {
        let message = format!("cannot start {count} threads: {cause}; lower -num_threads");
        Error::new(ErrorKind::Memory, message)
    };
    builder.build().map_err(refused)
}

/// The cores that affinity and cgroup limits leave.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// An environment variable that holds a number above 0.
pub(crate) fn variable(name: &str) -> Option<usize> {
    let number = std::env::var(name).ok()?.trim().parse().ok();
    number.filter(|&number| number > 0)
}

/// The cores that Slurm or Grid Engine granted. Slurm sets its first variable only under `-c`.
pub(crate) fn granted_cores(variable: impl Fn(&str) -> Option<usize>) -> Option<usize> {
    let names = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS"];
    names.into_iter().find_map(variable)
}

#[cfg(test)]
mod tests {
    use super::granted_cores;

    #[test]
    fn slurm_grants_the_cores_of_the_task_or_else_of_the_node() {
        let node = |name: &str| (name == "SLURM_CPUS_ON_NODE").then_some(8);
        let task = |name: &str| node(name).or((name == "SLURM_CPUS_PER_TASK").then_some(2));
        assert_eq!(
            (granted_cores(node), granted_cores(task)),
            (Some(8), Some(2))
        );
    }
}
