//! How much memory a search may use.

use super::values;
use karlin_db::Database;
use std::path::Path;

const LEAST: u64 = 64_000_000;

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Memory {
    /// The memory to keep within, such as 8G; a larger database is read piece by piece. The
    /// output does not depend on it. Default: the job's limit, or the machine's memory
    #[arg(long, value_name = "SIZE", value_parser = enough)]
    memory: Option<u64>,
}

fn enough(text: &str) -> Result<u64, &'static str> {
    let bytes = values::bytes(text).filter(|&bytes| bytes >= LEAST);
    bytes.ok_or("give a size of at least 64M, such as 500M or 8G")
}

impl Memory {
    pub fn bytes(self, database: &Database) -> u64 {
        self.memory.unwrap_or_else(|| {
            let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
            let limits = [
                installed(),
                slurm_limit(),
                // Stacks and the allocator take addresses that they never fill.
                address_limit().map(|limit| limit.saturating_sub(database.mapped_bytes()) / 2),
                group_limit(&groups, "/sys/fs/cgroup".as_ref()),
            ];
            limits
                .into_iter()
                .flatten()
                .min()
                .unwrap_or(u64::MAX)
                .max(LEAST)
        })
    }
}

fn installed() -> Option<u64> {
    #[allow(unsafe_code)]
    // SAFETY: sysconf only reads a setting.
    let setting = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    setting(libc::_SC_PHYS_PAGES)?.checked_mul(setting(libc::_SC_PAGESIZE)?)
}

/// `ulimit -v`, by which Grid Engine holds a job to its memory.
fn address_limit() -> Option<u64> {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    #[allow(unsafe_code)]
    // SAFETY: the call writes one rlimit, which is ours.
    let status = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (status == 0).then_some(limit.rlim_cur)
}

/// Some clusters watch a job's memory without a control group.
fn slurm_limit() -> Option<u64> {
    let number = |name| std::env::var(name).ok()?.trim().parse::<u64>().ok();
    let cores = karlin::threads::granted_cores(karlin::threads::variable).unwrap_or(1);
    let by_cores = || number("SLURM_MEM_PER_CPU")?.checked_mul(cores as u64);
    let mebibytes = number("SLURM_MEM_PER_NODE").or_else(by_cores);
    mebibytes.filter(|&size| size > 0)?.checked_mul(1 << 20)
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
