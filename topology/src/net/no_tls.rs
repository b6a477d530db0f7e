//! What stands for `tls.rs` without the feature `encryption`. No link is then agreed to be encrypted.

use std::io::{self, Read, Write};

use crate::Error;
use crate::config::Certificates;

pub(crate) struct Tls;

pub(crate) enum Session {}

impl Tls {
    pub fn new(_: Option<&Certificates>) -> Result<Self, Error> {
        Ok(Self)
    }

    pub fn start(&self, _: &mut (impl Read + Write), _: Option<&str>) -> io::Result<Session> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Session {
    pub fn binding(&self) -> &[u8] {
        match *self {}
    }

    pub fn seal(&self, _: [&[u8]; 2], _: &mut Vec<u8>) -> io::Result<()> {
        match *self {}
    }

    pub fn read(&self, _: impl Read, _: &mut [u8]) -> io::Result<usize> {
        match *self {}
    }
}
