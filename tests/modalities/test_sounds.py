"""Decoding, the default encoder, and the layers of sounds."""

import shutil
import zipfile

import numpy as np
import pytest
from scipy import fft, signal

import graphdsm
from graphdsm.features.sounds import descriptors
from graphdsm.features.sounds.excerpts import excerpt
from graphdsm.loaders import InputError, decode_sound, read_tags
from graphdsm.store.sounds import read_excerpts
from tests.modalities.synthesis import KINDS, encoded, samples


@pytest.fixture(scope="module")
def net(sound_inputs):
    return graphdsm.build(**sound_inputs)


@pytest.mark.parametrize(
    ("suffix", "rate", "layout"),
    [
        ("wav", 16000, "mono"),
        ("wav", 96000, "7.1"),
        ("flac", 44100, "5.1"),
        ("ogg", 48000, "stereo"),
        ("mp3", 32000, "stereo"),
        ("m4a", 44100, "mono"),
    ],
)
def test_any_format_rate_and_layout(net, suffix, rate, layout):
    tone = np.sin(2 * np.pi * 440 * np.arange(rate) / rate, dtype=np.float32) / 2
    decoded = decode_sound(encoded(tone, suffix, rate, layout), "tone", 8000)
    assert len(decoded) == pytest.approx(8000, abs=500)
    assert np.abs(fft.rfft(decoded, 8000)).argmax() == 440
    assert decoded[1000:7000].std() == pytest.approx(tone.std(), rel=0.1)
    for kind, topic in zip(KINDS, "xyz"):
        assert net.sounds_like(encoded(samples(kind, 99, rate, 2), suffix, rate, layout))[0].word[0] == topic


def test_channels_are_mixed():
    left = samples("hum")
    decoded = decode_sound(encoded(np.array([left, 0 * left]), layout="stereo"), "left", 16000)
    np.testing.assert_allclose(decoded, left / 2, atol=1e-4)


def test_only_the_start_of_a_long_recording_is_heard(monkeypatch):
    monkeypatch.setattr("loaders.limits.SOUND_SECONDS", 2)
    assert len(decode_sound(encoded(samples("hum", seconds=30)), "long", 8000)) == 16000


def test_two_mp3_files_that_were_joined():
    assert len(decode_sound(2 * encoded(samples("hum"), "mp3"), "twice", 8000)) == pytest.approx(16000, rel=0.1)


def test_a_playlist_is_not_followed(tmp_path):
    (tmp_path / "a.wav").write_bytes(encoded(samples("hum")))
    with pytest.raises(InputError, match="not in a known format"):
        decode_sound(f"ffconcat version 1.0\nfile '{tmp_path / 'a.wav'}'\n".encode(), "list.wav", 8000)


def test_mel_energies_are_those_of_a_plain_spectrogram():
    wave = samples("tick", rate=descriptors.RATE, seconds=3)
    padded = np.pad((wave - wave.mean()) / np.ptp(wave), descriptors.WINDOW // 2)
    taper, overlap = np.hanning(descriptors.WINDOW), descriptors.WINDOW - descriptors.HOP
    spectra = signal.stft(padded, window=taper, nperseg=len(taper), noverlap=overlap, boundary=None, padded=False)[2]
    expected = np.abs(spectra.T * taper.sum()) ** 2 @ descriptors._mel_filters()
    np.testing.assert_allclose(descriptors._mel_energies(wave), expected, rtol=1e-2, atol=1e-6)


def test_loudness_does_not_matter_and_any_length_will_do():
    wave = samples("tick")
    loud, quiet, click = descriptors.describe_sounds([wave, wave / 100, wave[:5]])
    np.testing.assert_allclose(loud, quiet, atol=1e-3)
    assert click.shape == loud.shape and np.isfinite(click).all()


def test_the_excerpt_is_the_loudest_ten_seconds():
    wave = samples("hum", seconds=40)
    wave[: 25 * 16000] /= 100
    heard = decode_sound(mp3 := excerpt(wave, 16000), "excerpt", 16000)
    assert len(heard) == pytest.approx(160_000, rel=0.02) and len(mp3) < 42_000
    assert heard[:16000].std() == pytest.approx(wave[-16000:].std(), rel=0.2)


def test_words_that_sound_alike_are_neighbours_and_sounds_are_nodes(net):
    assert net.manifest.layer().name == net.manifest.layer().modality == "audio"
    assert {x.word for x in net.neighbors("xa", n=6)} == {f"x{letter}" for letter in "bcdefg"}
    assert {x.word for x in net.neighbors("xa", "sounds", 2)} == {"0.wav", "21.wav"}
    assert [x.word for x in net.neighbors("sound:21.wav", "sounds")] == ["xa"]
    assert net.info()["nodes"] == {"word": 21, "sound": 42} and len(read_excerpts(net)) == 42


def test_a_new_clip_is_the_query(run, everything, tmp_path):
    (clip := tmp_path / "new.flac").write_bytes(encoded(samples("hiss", 99), "flac"))
    assert [row["word"][0] for row in run("sounds-like", everything, clip, "-n", 7, "--json")] == ["y"] * 7
    assert "no sound file" in run("sounds-like", everything, tmp_path / "lost.wav", fails=True)
    with pytest.raises(InputError, match="--sounds"):
        graphdsm.demo.toy().sounds_like(clip)


def test_damaged_silent_and_missing_files_are_reported(run, tmp_path):
    files = {f"{kind}/a.wav": encoded(samples(kind)) for kind in KINDS}
    files |= {"hum/silent.wav": encoded(np.zeros(800, np.float32)), "hum/broken.mp3": b"not a sound", "hum/no.ogg": b""}
    with zipfile.ZipFile(clips := tmp_path / "clips.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    run("build", tmp_path / "net", "--sounds", clips, "--sound-tags", clips)
    report = run("info", tmp_path / "net", "--json")["report"]["sounds"]
    assert (report["found"], report["read"], report["skipped"]) == (6, 3, 3)
    assert "silent" in report["reasons"]["hum/silent.wav"] and "damaged" in report["reasons"]["hum/broken.mp3"]
    assert "need both" in run("build", tmp_path / "other", "--sounds", clips, fails=True)
    with pytest.raises(InputError, match="is silent"):
        graphdsm.build(sounds=clips, sound_tags={"silent.wav": "hush", "lost.wav": "loss"})


def test_one_recording_is_enough(sound_inputs):
    net = graphdsm.build(sounds=sound_inputs["sounds"], sound_tags={"0.wav": "hum drone"})
    assert net.similarity("hum", "drone") == 1


def test_adding_sounds_equals_building_with_them(world, sound_inputs, tmp_path):
    tags = read_tags(sound_inputs["sound_tags"])
    for name, (word,) in tags.items():
        (folder := tmp_path / ("first" if int(name[:-4]) < 20 else "second") / word).mkdir(parents=True, exist_ok=True)
        shutil.copy(sound_inputs["sounds"] / name, folder)
    net = graphdsm.build(world / "corpus.txt")
    for part in ("first", "second"):
        net.add(sounds=tmp_path / part, sound_tags=tmp_path / part)
    together, pairs = graphdsm.build(world / "corpus.txt", **sound_inputs), [("xa", "xb"), ("ya", "zc"), ("xh", "xa")]
    assert net.layers == together.layers and net.info()["nodes"] == together.info()["nodes"]
    assert net.similarities(pairs) == pytest.approx(together.similarities(pairs), abs=1e-3)


def test_why_names_the_sounds_whose_parts_make_the_score(run, everything):
    found = run("why", everything, "xa", "xb", "--layer", "audio", "--json")
    assert {x["name"] for x in found["sounds"]} == {"0.wav", "21.wav", "3.wav", "24.wav"}
    assert sum(x["weight"] for x in found["sounds"]) == pytest.approx(found["layers"][0]["score"], abs=0.02)
    assert not found["pictures"] + found["sentences"]
    assert "Typical sounds" in run("why", everything, "xa")


@pytest.mark.parametrize(("lang", "text"), [("en", "A crow."), ("de", "Eine Krähe."), ("pt-br", "Um corvo.")])
def test_tux_paint_s_captions(tmp_path, lang, text):
    (tmp_path / "crow.png").touch()
    (tmp_path / "crow.txt").write_text("A crow.\nde.utf8=Eine Krähe.\npt_BR.utf8=Um corvo.\n", encoding="utf-8")
    assert read_tags(tmp_path, lang) == {"crow.png": [text]}
