//! How much memory a search may use where no setting says.
//!
//! That is the least of what the machine has and what a scheduler, a container or `ulimit` allows.

use crate::settings::values::LEAST_MEMORY;
use crate::threads::{granted_cores, variable};
use karlin_core::os;
use std::path::Path;

/// `mapped_bytes` is the size of the database, whose mapping takes addresses but no memory.
pub fn granted(mapped_bytes: u64) -> u64 {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [
        os::memory_limit(mapped_bytes),
        slurm_limit(),
        group_limit(&groups, "/sys/fs/cgroup".as_ref()),
    ];
    let least = limits.into_iter().flatten().min();
    least.unwrap_or(u64::MAX).max(LEAST_MEMORY)
}

/// Some clusters watch a job's memory without a control group.
fn slurm_limit() -> Option<u64> {
    let by_cores =
        || variable("SLURM_MEM_PER_CPU")?.checked_mul(granted_cores(variable).unwrap_or(1));
    let mebibytes = variable("SLURM_MEM_PER_NODE").or_else(by_cores)?;
    (mebibytes as u64).checked_mul(1 << 20)
}

/// The lowest limit of the control groups, of either version, that hold this process.
fn group_limit(groups: &str, root: &Path) -> Option<u64> {
    let of_group = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (folder, file) = match controllers {
            "" => ("", "memory.max"),
            "memory" => ("memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group: &Path| {
            let text = std::fs::read_to_string(root.join(folder).join(group).join(file));
            text.ok()?.trim().parse::<u64>().ok()
        };
        Path::new(group).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(of_group).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_is_held_to_the_lowest_limit_above_it() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("jobs/7/step/memory.max", "max\n"),
            ("jobs/7/memory.max", "4000\n"),
            ("jobs/memory.max", "9000\n"),
            ("memory/memory.limit_in_bytes", "5000\n"),
        ] {
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, limit).unwrap();
        }
        let limit = |groups| group_limit(groups, root.path());
        assert_eq!(limit("0::/jobs/7/step\n"), Some(4000));
        assert_eq!(limit("3:cpu:/jobs\n2:memory:/docker/a1\n"), Some(5000));
        assert_eq!(limit("0::/\n"), None);
    }
}
