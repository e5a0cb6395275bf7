use crate::plain::{archive, picture, random_network};
use ludus_denoise::{CpuFilter, Network};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn refusal(bytes: &[u8]) -> String {
    Network::from_tza(bytes).unwrap_err().to_string()
}

#[test]
fn weights_that_are_no_denoiser_are_refused_with_the_reason() {
    let mut layers = random_network(9, 3);
    let sound = archive(&layers);
    assert!(refusal(b"version https://git-lfs.github.com/spec/v1").contains("Git LFS"));
    assert!(refusal(&sound[..sound.len() / 2]).contains("cut short"));
    assert!(refusal(&archive(&random_network(3, 3))).contains("an albedo and a normal"));
    assert!(refusal(&archive(&random_network(9, 4))).contains("gives 4 channels"));
    layers.remove(5);
    assert!(refusal(&archive(&layers)).contains("enc_conv5b"));
}

#[test]
fn the_built_in_weights_take_under_two_megabytes() {
    assert!(include_bytes!("../../model/denoiser.tza").len() < 2_000_000);
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_table_is_refused_or_gives_a_finite_picture(place in 1..1100usize, byte: u8) {
        let (mut bytes, (noisy, guides)) = (archive(&random_network(9, 3)), picture([21, 3]));
        let length = bytes.len();
        bytes[length - place] = byte;
        if let Ok(network) = Network::from_tza(&bytes) {
            prop_assert!(CpuFilter::new(&network).filter(&noisy, &guides).unwrap().pixels.iter().all(|it| it.is_finite()));
        }
    }
}
