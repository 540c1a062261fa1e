//! The one place that checks pointers, and the one that catches panics.

use std::cell::RefCell;
use std::ffi::{CString, OsStr, c_char};
use std::fmt::{Display, Write};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::request::MAX_TEXT_BYTES;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    NullPointer = 1,
    /// A text is too long, a struct's `size` too small, or a value out of range.
    InvalidArgument = 2,
    /// A file could not be opened or read.
    Unreadable = 3,
    /// A file is truncated, corrupt, too new, or no model at all.
    BadModel = 4,
    /// A bug in the library was caught. The handle stays usable.
    Panic = 5,
}

#[derive(Debug)]
pub struct Failure {
    status: Status,
    text: String,
}

impl Failure {
    pub fn new(status: Status, text: impl Display) -> Self {
        Self { status, text: text.to_string() }
    }

    fn null(what: &str) -> Self {
        Self::new(Status::NullPointer, format_args!("{what} is a null pointer"))
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The text of this thread's last error, or an empty string. It is valid until the thread's next failing call.
#[unsafe(no_mangle)]
pub extern "C" fn spredict_last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function.
pub fn guarded(body: impl FnOnce() -> Result<(), Failure>) -> Status {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure::new(Status::Panic, format_args!("internal error: {}", cause.unwrap_or("unknown cause")))
        }
    };
    // A thread that is already exiting has no place for the text, and gets the status alone.
    let _ = LAST_ERROR.try_with(|text| text.replace(CString::new(failure.text.replace('\0', " ")).unwrap_or_default()));
    failure.status
}

/// # Safety
/// `pointer` is null or valid for `'a`.
pub unsafe fn reference<'a, T>(pointer: *const T, what: &str) -> Result<&'a T, Failure> {
    // SAFETY: the caller's promise.
    unsafe { pointer.as_ref() }.ok_or_else(|| Failure::null(what))
}

/// A C string's bytes, in any encoding. Null is the empty string.
///
/// # Safety
/// `text` is null or a terminated string that is valid for `'a`.
pub unsafe fn bytes<'a>(text: *const c_char, what: &str) -> Result<&'a [u8], Failure> {
    if text.is_null() {
        return Ok(&[]);
    }
    // SAFETY: `strnlen` stops at the terminator, so the slice lies inside the string.
    let bytes = unsafe { std::slice::from_raw_parts(text.cast(), libc::strnlen(text, MAX_TEXT_BYTES + 1)) };
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Failure::new(
            Status::InvalidArgument,
            format_args!("{what} is longer than {MAX_TEXT_BYTES} bytes"),
        ));
    }
    Ok(bytes)
}

/// # Safety
/// As for [`bytes`].
pub unsafe fn path<'a>(text: *const c_char, what: &str) -> Result<&'a Path, Failure> {
    // SAFETY: the caller's promise.
    unsafe { reference(text, what).and(bytes(text, what)) }.map(|bytes| Path::new(OsStr::from_bytes(bytes)))
}

/// A C struct that later versions may extend at its end.
///
/// # Safety
/// The type is `repr(C)`, begins with `size: u32`, and any bytes, zeros included, are a valid value of it.
pub unsafe trait Growable: Copy {
    /// Its size in the first version of the ABI. Once the struct grows, this must stay at the old figure.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// How many bytes the caller's version of a struct shares with ours.
unsafe fn shared_size<T: Growable>(pointer: *const T, what: &str) -> Result<usize, Failure> {
    // SAFETY: every version of the struct begins with its size.
    let size = *unsafe { reference(pointer.cast::<u32>(), what) }? as usize;
    if size < T::FIRST_SIZE {
        let text = format_args!("{what}.size is {size}: set it to the size of the struct, at least {}", T::FIRST_SIZE);
        return Err(Failure::new(Status::InvalidArgument, text));
    }
    Ok(size.min(size_of::<T>()))
}

/// Copies the caller's struct. Fields that its version lacks are zero.
///
/// # Safety
/// `pointer` is null or points to as many readable bytes as its `size` says.
pub unsafe fn read_struct<T: Growable>(pointer: *const T, what: &str) -> Result<T, Failure> {
    // SAFETY: the copy stays inside both structs, and `Growable` makes any bytes valid.
    unsafe {
        let size = shared_size(pointer, what)?;
        let mut value: T = std::mem::zeroed();
        (&raw mut value).cast::<u8>().copy_from_nonoverlapping(pointer.cast(), size);
        Ok(value)
    }
}

/// Fills the fields that the caller's version of the struct has, and leaves its `size` alone.
///
/// # Safety
/// `pointer` is null or points to as many writable bytes as its `size` says.
pub unsafe fn write_struct<T: Growable>(pointer: *mut T, value: &T, what: &str) -> Result<(), Failure> {
    const SKIP: usize = size_of::<u32>();
    // SAFETY: the copy stays inside both structs.
    unsafe {
        let size = shared_size(pointer, what)?;
        pointer
            .cast::<u8>()
            .add(SKIP)
            .copy_from_nonoverlapping((&raw const *value).cast::<u8>().add(SKIP), size - SKIP);
    }
    Ok(())
}

/// Text as a terminated C array, cut to fit, without allocating.
pub fn write_text<const N: usize>(text: impl Display) -> [c_char; N] {
    let mut buffer = arrayvec::ArrayString::<N>::new();
    // A full buffer only cuts the text short.
    let _ = write!(buffer, "{text}");
    let mut array = [0; N];
    array[..N - 1].iter_mut().zip(buffer.bytes()).for_each(|(place, byte)| *place = byte as c_char);
    array
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_text() {
        assert_eq!(guarded(|| panic!("out of {}", "cheese")), Status::Panic);
        // SAFETY: the text is valid until this thread's next failing call.
        assert_eq!(unsafe { CStr::from_ptr(spredict_last_error()) }, c"internal error: out of cheese");
    }

    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown([u32; 3]);

    // SAFETY: three integers, the first of which is the size.
    unsafe impl Growable for Grown {
        const FIRST_SIZE: usize = 8;
    }

    #[test]
    fn an_older_callers_struct_is_neither_read_nor_written_past_its_size() {
        let mut older = Grown([8, 1, 99]);
        // SAFETY: `older` is larger than it says.
        unsafe {
            assert_eq!(read_struct(&older, "it").unwrap(), Grown([8, 1, 0]));
            write_struct(&mut older, &Grown([12, 2, 3]), "it").unwrap();
        }
        assert_eq!(older, Grown([8, 2, 99]));
    }
}
