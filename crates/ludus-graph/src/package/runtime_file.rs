//! The `.lurgrt` file: a package in one piece. It holds sources, not compiled code, so any later Ludus can run it.
//!
//! Eight bytes of magic, a little-endian `u32` version, the SHA-256 of the rest as 64 hexadecimal digits, and JSON.

use crate::document::files::{Files, Texts};
use crate::document::json::{digest, to_value};
use crate::document::place::Place;
use crate::package::{Choices, Package};
use ludus_core::ErrorCode::{RenderGraphIntegrity, RenderGraphVersion};
use ludus_core::Result;
use serde::{Deserialize, Serialize};

pub const MAX_BYTES: usize = 64 << 20;
const MAGIC: &[u8; 8] = b"LURGRT\r\n";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Body {
    manifest: String,
    interface_identity: String,
    choices: Choices,
    sources: Texts,
}

/// Packages for captures have endings of their own, and the same contents.
pub fn is_named(path: &std::path::Path) -> bool {
    [".lurgrt", ".lurgcp", ".lurgrd"].iter().any(|ending| path.to_string_lossy().to_lowercase().ends_with(ending))
}

pub fn encode(package: &Package) -> Vec<u8> {
    let (manifest, interface_identity) = (package.manifest_name.clone(), package.interface.identity.clone());
    let body = to_value(&Body {
        manifest,
        interface_identity,
        choices: package.choices.clone(),
        sources: package.texts.clone(),
    })
    .to_string();
    [MAGIC, &VERSION.to_le_bytes()[..], digest(&body).as_bytes(), body.as_bytes()].concat()
}

/// The digest of a package's sources. Line endings do not count, since Git may have changed them.
pub fn source_digest(package: &Package) -> String {
    let texts = Vec::from_iter(package.texts.iter().map(|(name, text)| (name, text.replace("\r\n", "\n"))));
    digest(to_value(&(&package.manifest_name, &package.choices, texts)).to_string())
}

/// `choices` override those that the package was cooked with.
pub fn decode(bytes: &[u8], name: &str, choices: &Choices) -> Result<Package> {
    let place = Place::named(name);
    let damaged = |reason: &dyn std::fmt::Display| {
        place.fault(RenderGraphIntegrity, reason, "copy the package again, or cook it again")
    };
    place.limit("bytes in the package", bytes.len(), MAX_BYTES)?;
    let (version, rest) = bytes
        .strip_prefix(MAGIC)
        .and_then(|rest| rest.split_first_chunk())
        .ok_or_else(|| damaged(&"this is no runtime package"))?;
    if u32::from_le_bytes(*version) != VERSION {
        let fault =
            place.fault(RenderGraphVersion, "the package's version is unknown", "update Ludus, or cook it again");
        return Err(fault.values(VERSION, u32::from_le_bytes(*version)).into());
    }
    let intact = rest.split_at_checked(64).filter(|(sum, body)| digest(body).as_bytes() == *sum);
    let (_, body) = intact.ok_or_else(|| damaged(&"the package is damaged, or cut short"))?;
    let Body { manifest, choices: cooked, sources, .. } =
        serde_json::from_slice(body).map_err(|error| damaged(&error))?;
    Package::load(&mut Files::in_memory(sources), &manifest, &choices.over(cooked))
}
