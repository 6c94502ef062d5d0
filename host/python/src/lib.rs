//! `hostkind._native`, which `hostkind/_bridge.py` calls with bytes.
//!
//! It is written to Python's C API, with no binding library, for the sake of one rule. As Python
//! exits, it ends each other thread that asks for the GIL by unwinding its stack, and that crashes
//! in a Rust frame that has anything to clean up. So the GIL is asked for only in frames that have
//! nothing, and no Python code runs beneath Rust: this module makes no object but `bytes`.

mod fork;
mod message;

use std::ffi::{CStr, c_int};
use std::mem::{self, ManuallyDrop};
use std::ptr::{null, null_mut};
use std::slice;

use hostkind_core::facts::live::Environment;
#[cfg(windows)]
use pyo3_ffi::PyEval_RestoreThread;
use pyo3_ffi::{
    self as ffi, PyMethodDef, PyMethodDefPointer, PyModuleDef, PyObject, PyThreadState,
};

// pyo3-ffi's stops the unwinding with a guard, which crashes if this library was linked with
// another unwinder than the C library's, as the wheel is. Windows ends a thread without unwinding.
#[cfg(not(windows))]
unsafe extern "C-unwind" {
    fn PyEval_RestoreThread(thread: *mut PyThreadState);
}

/// Python calls each with the GIL held, and with the module and any argument.
type Function = unsafe extern "C-unwind" fn(*mut PyObject, *mut PyObject) -> *mut PyObject;

unsafe extern "C-unwind" fn call(_: *mut PyObject, request: *mut PyObject) -> *mut PyObject {
    let (mut start, mut length) = (null_mut(), 0);
    // SAFETY: the GIL is held for all but the answering. The caller keeps the request alive, and
    // `bytes` never change.
    unsafe {
        if ffi::PyBytes_AsStringAndSize(request, &mut start, &mut length) != 0 {
            return null_mut();
        }
        let request = slice::from_raw_parts(start.cast(), length.cast_unsigned());
        let (thread, reply) = release_and_answer(request);
        PyEval_RestoreThread(thread);
        into_bytes(reply)
    }
}

/// Needs the GIL, and returns without it. Never inlined, since it has things to clean up.
#[inline(never)]
unsafe fn release_and_answer(request: &[u8]) -> (*mut PyThreadState, ManuallyDrop<Vec<u8>>) {
    // Once the GIL is released, other threads may change `os.environ`.
    let environment = Environment::copy();
    // SAFETY: the caller holds the GIL.
    let thread = unsafe { ffi::PyEval_SaveThread() };
    let reply = fork::outside_forks(|| environment.enter(|| message::answer(request)));
    (thread, ManuallyDrop::new(reply))
}

/// Needs the GIL. Never inlined, since it has the reply to clean up.
#[inline(never)]
unsafe fn into_bytes(reply: ManuallyDrop<Vec<u8>>) -> *mut PyObject {
    let reply = ManuallyDrop::into_inner(reply);
    // SAFETY: the caller holds the GIL, and Python copies the bytes.
    unsafe { ffi::PyBytes_FromStringAndSize(reply.as_ptr().cast(), reply.len().cast_signed()) }
}

unsafe extern "C-unwind" fn before_fork(_: *mut PyObject, _: *mut PyObject) -> *mut PyObject {
    // SAFETY: the GIL is held for all but the waiting.
    unsafe {
        let thread = ffi::PyEval_SaveThread();
        fork::begin();
        PyEval_RestoreThread(thread);
        ffi::compat::Py_NewRef(ffi::Py_None())
    }
}

unsafe extern "C-unwind" fn in_parent(_: *mut PyObject, _: *mut PyObject) -> *mut PyObject {
    fork::end_in_parent();
    // SAFETY: the GIL is held.
    unsafe { ffi::compat::Py_NewRef(ffi::Py_None()) }
}

unsafe extern "C-unwind" fn in_child(_: *mut PyObject, _: *mut PyObject) -> *mut PyObject {
    fork::end_in_child();
    // SAFETY: the GIL is held.
    unsafe { ffi::compat::Py_NewRef(ffi::Py_None()) }
}

const fn method(name: &'static CStr, function: Function, flags: c_int) -> PyMethodDef {
    // SAFETY: only C calls it, and to C the two conventions are one.
    let function = unsafe { mem::transmute::<Function, ffi::PyCFunction>(function) };
    let ml_meth = PyMethodDefPointer { PyCFunction: function };
    PyMethodDef { ml_name: name.as_ptr(), ml_meth, ml_flags: flags, ml_doc: null() }
}

static mut METHODS: [PyMethodDef; 5] = [
    method(c"call", call, ffi::METH_O),
    method(c"before_fork", before_fork, ffi::METH_NOARGS),
    method(c"after_fork_in_parent", in_parent, ffi::METH_NOARGS),
    method(c"after_fork_in_child", in_child, ffi::METH_NOARGS),
    PyMethodDef::zeroed(),
];

/// It has no state, so it can be imported again, and in any interpreter that shares the GIL.
static mut MODULE: PyModuleDef = PyModuleDef {
    m_base: ffi::PyModuleDef_HEAD_INIT,
    m_name: c"hostkind._native".as_ptr(),
    m_doc: null(),
    m_size: 0,
    m_methods: (&raw mut METHODS).cast(),
    m_slots: null_mut(),
    m_traverse: None,
    m_clear: None,
    m_free: None,
};

#[unsafe(no_mangle)]
unsafe extern "C" fn PyInit__native() -> *mut PyObject {
    // SAFETY: Python calls this with the GIL held, and nothing else touches the definition.
    unsafe { ffi::PyModuleDef_Init(&raw mut MODULE) }
}
