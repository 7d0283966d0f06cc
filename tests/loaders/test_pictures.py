import io
import shutil
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image

from graphdsm.loaders import InputError, Pictures, decode_picture

NAMES = ["cats/1.jpg", "dogs/1.jpg", "dogs/Cafe\u0301.PNG"]


def load(path, **options):
    return decode_picture(path.read_bytes(), path.name, **options)


def saved(image, form, **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


@pytest.fixture(params=["folder", "zip", "tar", "gztar"])
def pictures(request, write, tmp_path):
    for name in [*NAMES, "notes.txt", "dogs/._1.jpg", "__MACOSX/2.jpg"]:
        write(f"photos/{name}", name)
    path = tmp_path / "photos"
    if request.param != "folder":
        path = shutil.make_archive(tmp_path / "packed", request.param, path)
    with Pictures(path) as opened:
        yield opened


def test_members_are_listed_and_threads_can_read_them(pictures):
    assert pictures.names == NAMES
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pictures.read, NAMES * 20)) == [name.encode() for name in NAMES * 20]


def test_names_match_forgivingly_but_never_by_guessing(pictures):
    for name in ("café.png", "CAFÉ", "./dogs/café.png", r"C:\Users\me\dogs\café.png"):
        assert pictures.find(name) == NAMES[2]
    for name in ("1.jpg", "birds/café.png", "../dogs/1.jpg", "notes.txt", ""):
        assert pictures.find(name) is None


def test_nothing_outside_the_folder_is_reached(write, tmp_path):
    secret = write("secret.jpg", "secret")
    write("photos/a.jpg", "a")
    (tmp_path / "photos/link.jpg").symlink_to(secret)
    with pytest.warns(UserWarning, match="lead outside"), Pictures(tmp_path / "photos") as pictures:
        assert pictures.names == ["a.jpg"]
        for name in ("../secret.jpg", str(secret), "link.jpg"):
            assert pictures.find(name) is None
            with pytest.raises(InputError):
                pictures.read(name)
    with tarfile.open(tmp_path / "p.tar", "w") as tar, zipfile.ZipFile(tmp_path / "p.zip", "w") as packed:
        tar.add(tmp_path / "photos", "")
        tar.add(secret, "../up.jpg")
        packed.writestr("a.jpg", "a")
        packed.writestr("../up.jpg", "up")
    for name in ("p.tar", "p.zip"):
        with Pictures(tmp_path / name) as pictures:
            assert pictures.names == ["a.jpg"]


def test_a_damaged_tar_header_is_named(write):
    header = tarfile.TarInfo("é.jpg").tobuf()
    damaged = header[:512] + (b"9" * 30 + header[512:])[: len(header) - 512]
    with pytest.raises(InputError, match=r"p\.tar is damaged"):
        Pictures(write("p.tar", damaged))


@pytest.mark.parametrize(("name", "tolerance"), [("exif-turned.jpg", 1), ("cmyk.jpg", 1), ("alpha.png", 0)])
def test_rotation_and_colour_modes(inputs, name, tolerance):
    (picture,), (reference,) = load(inputs / name), load(inputs / "reference.png")
    assert (picture.shape, picture.dtype) == ((96, 128, 3), np.uint8)
    assert np.abs(picture.astype(int) - reference).mean() <= tolerance


def test_sixteen_bit_grey_is_scaled():
    data = saved(Image.fromarray(np.array([[0, 32896, 65535]], np.uint16)), "PNG")
    assert decode_picture(data, "deep.png")[0][0, :, 0].tolist() == [0, 128, 255]


def test_pictures_are_scaled_down_but_never_up(inputs):
    assert load(inputs / "exif-turned.jpg", max_side=32)[0].shape == (24, 32, 3)
    assert load(inputs / "one-pixel.png", max_side=32)[0].shape == (1, 1, 3)


def test_a_damaged_picture_is_named(inputs):
    with pytest.raises(InputError, match=r"truncated\.jpg is damaged"):
        load(inputs / "truncated.jpg")


@pytest.mark.parametrize("data", [b"", b"#EXTM3U\nother.mp4\n", b"%!PS-Adobe-3.0 EPSF-3.0\n"])
def test_formats_that_open_other_files_or_programs_are_refused(data):
    with pytest.raises(InputError, match="known format"):
        decode_picture(data, "clip.mp4")


@pytest.mark.parametrize(("name", "codec"), [("clip.mp4", "mp4v"), ("clip.avi", "MJPG")])
def test_a_video_is_its_evenly_spaced_frames(tmp_path, name, codec):
    video = cv2.VideoWriter(str(tmp_path / name), cv2.VideoWriter.fourcc(*codec), 10, (64, 48))
    for step in range(32):
        video.write(np.full((48, 64, 3), (0, 0, 8 * step), np.uint8))
    video.release()
    frames = np.array(load(tmp_path / name, max_side=32))
    assert frames.shape == (8, 24, 32, 3)
    np.testing.assert_allclose(frames[..., 0].mean(axis=(1, 2)), 8 * np.arange(2, 32, 4), atol=6)
    with pytest.raises(InputError, match="damaged video"):
        decode_picture((tmp_path / name).read_bytes()[:60], name)


def test_an_animation_gives_its_frames():
    first, *rest = (Image.new("RGB", (4, 4), (level, 0, 0)) for level in (0, 100, 200))
    frames = decode_picture(saved(first, "GIF", save_all=True, append_images=rest), "a.gif")
    assert [frame[0, 0, 0] for frame in frames] == [0, 100, 200]
