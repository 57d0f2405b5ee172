//! Windows 10 and later.

#![allow(unsafe_code)]

use super::FileId;
use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Component, Path, PathBuf, Prefix, absolute};
use std::ptr::null_mut;
use winapi_util::console::Console;
use winapi_util::file::{information, typ};
use windows_sys::Win32::Foundation::{
    ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, FILETIME, GENERIC_READ, GENERIC_WRITE,
};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_DISPOSITION_INFO, FILE_FLAG_BACKUP_SEMANTICS, FileDispositionInfo,
    SetFileInformationByHandle,
};
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    QueryInformationJobObject,
};
use windows_sys::Win32::System::Memory::{
    PrefetchVirtualMemory, VirtualUnlock, WIN32_MEMORY_RANGE_ENTRY,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};

pub const LIST_SEPARATOR: char = ';';

/// Asks for no access, so it works whoever else has the file open.
fn id_at(path: &Path) -> io::Result<FileId> {
    let mut options = File::options();
    options
        .access_mode(0)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    id_of(&options.open(path)?)
}

fn id_of(file: &File) -> io::Result<FileId> {
    let file = information(file)?;
    let (device, number) = (file.volume_serial_number(), file.file_index());
    Ok(FileId { device, number })
}

pub fn file_id(path: &Path) -> Option<FileId> {
    // To open a pipe is to use up its writer's one connection.
    let mut id = (!is_device(path)).then(|| id_at(path))?.ok()?;
    // Some network drives give every file the same number, and then only the name tells.
    if id.number == 0 || id.number == u64::MAX {
        let mut hasher = DefaultHasher::new();
        real_path(path).ok()?.hash(&mut hasher);
        id.number = hasher.finish();
    }
    Some(id)
}

fn as_file(stream: impl AsHandle) -> Option<File> {
    Some(stream.as_handle().try_clone_to_owned().ok()?.into())
}

pub fn stdin_id() -> Option<FileId> {
    let file = as_file(io::stdin()).filter(|file| typ(file).is_ok_and(|kind| kind.is_disk()))?;
    id_of(&file).ok()
}

pub fn has_name(file: &File, path: &Path) -> io::Result<bool> {
    let held = id_of(file)?;
    Ok(id_at(path).is_ok_and(|present| present == held))
}

pub fn generation(file: &Metadata) -> u64 {
    file.creation_time()
}

/// The name tells: `NUL`, `CON` and pipes lie under `\\.\`, as otherwise only drives do.
pub fn is_device(path: &Path) -> bool {
    absolute(path).is_ok_and(|path| match path.components().next() {
        Some(Component::Prefix(prefix)) => {
            matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.as_encoded_bytes().ends_with(b":"))
        }
        _ => false,
    })
}

pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = match fs::canonicalize(path) {
        // Some virtual drives cannot tell where a file is.
        Err(_) if path.exists() => return absolute(path),
        real => real?,
    };
    // Few programs take the prefix `\\?\`, and Rust puts it back where a path is long.
    let plain = real.to_str().and_then(|text| {
        let text = text.strip_prefix(r"\\?\")?;
        let on_server = text.strip_prefix(r"UNC\").map(|rest| format!(r"\\{rest}"));
        Some(PathBuf::from(on_server.unwrap_or(text.into())))
    });
    let means_the_same = |plain: &PathBuf| absolute(plain).is_ok_and(|full| full == *plain);
    Ok(plain.filter(means_the_same).unwrap_or(real))
}

pub fn sync(file: &File) -> io::Result<()> {
    let unsupported = [ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED].map(|code| Some(code as i32));
    match file.sync_data() {
        Err(cause) if !unsupported.contains(&cause.raw_os_error()) => Err(cause),
        _ => Ok(()),
    }
}

/// Creates a file that goes when it is closed, even by a kill, unless [`keep`] is called.
pub(crate) fn create_fleeting(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true);
    let access = GENERIC_READ | GENERIC_WRITE | DELETE;
    let file = options.access_mode(access).open(path)?;
    delete_on_close(&file, true);
    Ok(file)
}

pub(crate) fn keep(file: &File) {
    delete_on_close(file, false);
}

/// If the mark cannot be set, a kill leaves the file. If it cannot be cleared, renaming the file fails.
fn delete_on_close(file: &File, delete: bool) {
    let mark = FILE_DISPOSITION_INFO { DeleteFile: delete };
    let (handle, size) = (file.as_raw_handle(), size_of_val(&mark) as u32);
    // SAFETY: the handle is open, and the pointer and the size are those of the class's structure.
    unsafe {
        SetFileInformationByHandle(handle, FileDispositionInfo, (&raw const mark).cast(), size)
    };
}

pub(crate) fn has_one_name(file: &File) -> bool {
    information(file).is_ok_and(|file| file.number_of_links() <= 1)
}

/// Asks the system to start reading these bytes of a mapped file.
pub fn read_ahead(bytes: &[u8]) {
    let range = WIN32_MEMORY_RANGE_ENTRY {
        VirtualAddress: bytes.as_ptr().cast_mut().cast(),
        NumberOfBytes: bytes.len(),
    };
    // SAFETY: one range is passed, and the call changes no memory.
    unsafe { PrefetchVirtualMemory(GetCurrentProcess(), 1, &range, 0) };
}

/// Takes the pages of these bytes out of the working set.
pub fn release(bytes: &[u8]) {
    // SAFETY: unlocking pages that are not locked does only that, and they keep their content.
    unsafe { VirtualUnlock(bytes.as_ptr().cast(), bytes.len()) };
}

/// Mapped files count against no limit here.
pub fn memory_limit(_mapped_bytes: u64) -> Option<u64> {
    let mut status = MEMORYSTATUSEX {
        dwLength: size_of::<MEMORYSTATUSEX>() as u32,
        ..Default::default()
    };
    // SAFETY: the structure states its size.
    let installed =
        (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys);
    // Containers and schedulers set their limits on a job object. Outside a job these stay zero.
    let mut job = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&job) as u32);
    // SAFETY: the pointer and the size are those of the class's structure. Null is this process's job.
    unsafe {
        QueryInformationJobObject(null_mut(), class, (&raw mut job).cast(), size, null_mut())
    };
    let limit = |flag: u32, bytes: usize| {
        (job.BasicLimitInformation.LimitFlags & flag != 0).then_some(bytes as u64)
    };
    let limits = [
        installed,
        limit(JOB_OBJECT_LIMIT_JOB_MEMORY, job.JobMemoryLimit),
        limit(JOB_OBJECT_LIMIT_PROCESS_MEMORY, job.ProcessMemoryLimit),
    ];
    limits.into_iter().flatten().min()
}

pub fn processor_seconds() -> f64 {
    let mut times = [FILETIME::default(); 4];
    let [start, end, kernel, user] = &mut times;
    // SAFETY: each pointer is to a time of its own.
    unsafe { GetProcessTimes(GetCurrentProcess(), start, end, kernel, user) };
    let ticks =
        |time: &FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    (ticks(kernel) + ticks(user)) as f64 / 1e7
}

pub fn is_in_background() -> bool {
    false
}

pub fn enable_escapes() -> bool {
    match Console::stdout() {
        Ok(mut console) => console.set_virtual_terminal_processing(true).is_ok(),
        // The terminals of Git Bash and Cygwin are no consoles.
        Err(_) => std::env::var_os("TERM").is_some(),
    }
}

pub fn has_lost_reader() -> bool {
    let pipe = as_file(io::stdout()).filter(|file| typ(file).is_ok_and(|kind| kind.is_pipe()));
    // Even a write of nothing fails then.
    let written = pipe.map(|mut pipe| pipe.write(&[]).map_err(|cause| cause.kind()));
    written == Some(Err(io::ErrorKind::BrokenPipe))
}

/// The main thread has one megabyte here.
pub fn with_full_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let done = std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(8 << 20);
        let thread = builder.spawn_scoped(scope, || work.take().map(|work| work()));
        let ended = thread.ok()?.join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    // If no thread is to be had, this one must do.
    done.or_else(|| work.map(|work| work()))
        .expect("the work was done or is still here")
}
