//! Whether a link is encrypted. Each end says what it wants, and neither ever settles for less.

use std::net::IpAddr;

use crate::config::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offer {
    Never,
    /// To this end the link stays on loopback. It may not to the other, behind a proxy.
    Either,
    Always,
    Certificates,
}

impl Offer {
    pub fn to(peer: IpAddr, options: &Options) -> Self {
        match options.encryption {
            _ if options.certificates.is_some() => Self::Certificates,
            _ if !cfg!(feature = "encryption") => Self::Never,
            Some(false) => Self::Never,
            None if peer.to_canonical().is_loopback() => Self::Either,
            None | Some(true) => Self::Always,
        }
    }

    pub fn from_byte(byte: u8) -> Option<Self> {
        [Self::Never, Self::Either, Self::Always, Self::Certificates].into_iter().find(|offer| *offer as u8 == byte)
    }

    /// Whether to encrypt, or why the two ends do not fit.
    pub fn agree(self, theirs: Self) -> Result<bool, &'static str> {
        match (self, theirs) {
            (Self::Certificates, Self::Certificates) => Ok(true),
            (Self::Certificates, _) | (_, Self::Certificates) => {
                Err("only one of them has certificates; set `tuplewire.certificate_file` on every host or on none")
            }
            (Self::Always, Self::Never) | (Self::Never, Self::Always) => Err(
                "only one of them encrypts; give every host the same `tuplewire.encryption`, and the feature `encryption`",
            ),
            (Self::Always, _) | (_, Self::Always) => Ok(true),
            _ => Ok(false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_end_that_wants_encryption_never_gets_a_clear_link() {
        let all = || (0..=u8::MAX).filter_map(Offer::from_byte);
        for (ours, theirs) in all().flat_map(|ours| all().map(move |theirs| (ours, theirs))) {
            assert_eq!(ours.agree(theirs), theirs.agree(ours));
            assert!(!matches!(
                (ours, ours.agree(theirs)),
                (Offer::Always | Offer::Certificates, Ok(false)) | (Offer::Never, Ok(true))
            ));
        }
    }
}
