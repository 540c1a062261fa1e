//! The model file comes back whole, or is refused by name.

use std::os::unix::fs::MetadataExt;

use proptest::prelude::*;
use spredict::{Model, ModelFileError};
use spredict_train::{default_split, forecast_from};

use crate::{HISTORY, MODEL, bytes_of, seeded};

#[test]
fn a_loaded_model_goes_on_exactly_as_the_saved_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    MODEL.save(&path, None).unwrap();
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
    let (mut loaded, mut saved, split) = (Model::load(&path).unwrap(), MODEL.clone(), default_split(&HISTORY));
    assert_eq!(loaded.about(), saved.about());
    assert_eq!(forecast_from(&HISTORY, split, &mut loaded), forecast_from(&HISTORY, split, &mut saved));
    assert!(bytes_of(&loaded) == bytes_of(&saved));
}

#[test]
fn foreign_newer_and_overlong_files_are_named() {
    let mut bytes = bytes_of(&MODEL);
    assert!(matches!(Model::read(&b"JobID|User|State\n"[..]), Err(ModelFileError::NotAModel)));
    assert!(matches!(Model::read(&[&bytes[..], b"x"].concat()[..]), Err(ModelFileError::Corrupt(_))));
    bytes[8] += 1;
    assert!(Model::read(&bytes[..]).unwrap_err().to_string().contains("upgrade spredict"));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_cut_or_flipped_bit_is_refused(place: prop::sample::Index, in_header: bool, bit in 0..8u8) {
        let mut bytes = bytes_of(&MODEL);
        let place = place.index(if in_header { 40 } else { bytes.len() });
        prop_assert!(matches!(Model::read(&bytes[..place]), Err(ModelFileError::Truncated)));
        bytes[place] ^= 1u8 << bit;
        prop_assert!(Model::read(&bytes[..]).is_err());
    }
}
