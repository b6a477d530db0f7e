//! Makes objects as C would, through the stable ABI. To call a dataclass takes longer than to decode its fields.

#![allow(unsafe_code)]

use std::ffi::CStr;

use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyType};
use tuplewire_core::Result;

use crate::error::Passed;

/// A class that Python code has defined with `__slots__`, and where some of those are in an instance.
pub struct Slots {
    pub class: Py<PyType>,
    pub names: Vec<Py<PyString>>,
    offsets: Vec<usize>,
}

impl Slots {
    pub fn new(class: &Bound<'_, PyType>, names: Vec<Bound<'_, PyString>>) -> PyResult<Self> {
        let py = class.py();
        let refusal =
            || PyTypeError::new_err(format!("{class} is not as `tuplewire generate` wrote it; generate it again"));
        // SAFETY: The pointer is that of a type. A slot that it lacks gives null.
        let slot = |class: &Bound<'_, PyType>, slot| unsafe { ffi::PyType_GetSlot(class.as_type_ptr(), slot) };
        // With another `__new__`, a base class in C may have fields that must not stay zero.
        if slot(class, ffi::Py_tp_new) != slot(&py.get_type::<PyAny>(), ffi::Py_tp_new) {
            return Err(refusal());
        }
        let mut members = Vec::new();
        let mut next = slot(class, ffi::Py_tp_members).cast::<ffi::PyMemberDef>().cast_const();
        // SAFETY: The slot is null or an array that lives as long as the class, and ends with a member whose name is null.
        // Each other name is a C string.
        unsafe {
            while let Some(member) = next.as_ref().filter(|member| !member.name.is_null()) {
                if member.type_code == ffi::Py_T_OBJECT_EX {
                    members.push((CStr::from_ptr(member.name).to_bytes(), member.offset));
                }
                next = next.add(1);
            }
        }
        let mut offsets = Vec::new();
        for name in &names {
            let name = name.to_str()?.as_bytes();
            let position = members.iter().position(|(member, _)| *member == name).ok_or_else(refusal)?;
            offsets.push(usize::try_from(members.swap_remove(position).1).map_err(|_| refusal())?);
        }
        Ok(Self { class: class.clone().unbind(), names: names.into_iter().map(Bound::unbind).collect(), offsets })
    }

    /// An instance whose slots get the values that `field` makes of `parts`. Its `__init__` does not run.
    #[inline(always)]
    pub fn make<'py, P>(
        &self,
        py: Python<'py>,
        parts: impl IntoIterator<Item = P>,
        mut field: impl FnMut(P) -> Result<Bound<'py, PyAny>>,
    ) -> Result<Bound<'py, PyAny>> {
        // SAFETY: The class is a type whose `__new__` is that of `object`, which allocates in this way.
        let instance =
            unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(self.class.as_ptr().cast(), 0)) };
        let instance = instance.passed()?;
        for (offset, part) in self.offsets.iter().zip(parts) {
            let value = field(part)?;
            // SAFETY: The class has a pointer to an object at this offset. It is null, since the instance is new and no
            // offset comes twice, and it takes over the reference. A slot that stays null is merely unset.
            unsafe { instance.as_ptr().byte_add(*offset).cast::<*mut ffi::PyObject>().write(value.into_ptr()) };
        }
        Ok(instance)
    }
}

/// A list of what `item` gives for each index.
#[inline(always)]
pub fn list<'py>(
    py: Python<'py>,
    count: usize,
    mut item: impl FnMut(usize) -> Result<Bound<'py, PyAny>>,
) -> Result<Bound<'py, PyAny>> {
    /// A count reserves room for no more items than this before they have been seen.
    const MOST_RESERVED: usize = 1024;
    let reserved = count.min(MOST_RESERVED);
    // SAFETY: It gives a new list, or null and an exception. The list is filled before it is returned, and to drop one
    // with null items is allowed.
    let list = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyList_New(reserved as isize)) }.passed()?;
    for index in 0..reserved {
        // SAFETY: It is a list, and has this index. It takes over the reference.
        unsafe { ffi::PyList_SetItem(list.as_ptr(), index as isize, item(index)?.into_ptr()) };
    }
    for index in reserved..count {
        list.cast::<PyList>().map_err(PyErr::from).passed()?.append(item(index)?).passed()?;
    }
    Ok(list)
}
