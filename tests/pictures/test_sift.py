import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from graphdsm._runtime.workers import Workers
from graphdsm.errors import InputError
from graphdsm.features.pictures import picture_encoder, restore_encoder
from graphdsm.loaders import Pictures

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture(params=[False, True], ids=["default", "paper"])
def encoder(request):
    return picture_encoder("sift", paper=request.param)


def cosines(a, b):
    return 1 - cdist(a, b, "cosine")


def test_words_of_the_same_shape_are_closest_though_they_share_no_picture(encoder, album):
    features = encoder.fit_transform(album, list(album))
    links = sparse.csr_array(np.kron(np.eye(6), np.ones(6)))
    words = normalize(links @ encoder.looks(features.vectors))
    assert (cosines(words, words) - 2 * np.eye(6)).argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]


def test_the_default_sees_colour(album, draw):
    album.clear()
    for number in range(8):
        ink = (200, 0, 0) if number < 4 else (0, 110, 0)
        album.add(str(number), ImageOps.colorize(draw("discs", number % 4).convert("L"), ink, "white"))
    vectors = picture_encoder().fit_transform(album, list(album)).vectors
    scores = cosines(vectors, vectors)
    assert scores[0, 1:4].min() > scores[0, 5:].max()


def test_the_papers_vectors_are_summed_histograms_of_opencvs_sift(album):
    encoder = picture_encoder(paper=True)
    encoder.sample_size = 10
    features = encoder.fit_transform(album, list(album))
    naive = []
    for data in album.values():
        _, points = cv2.SIFT.create().detectAndCompute(np.asarray(Image.open(io.BytesIO(data)))[..., 0].copy(), None)
        naive.append(np.bincount(cdist(points, encoder.codebook_).argmin(axis=1), minlength=len(encoder.codebook_)))
    assert np.array_equal(features.vectors, naive)
    links = sparse.csr_array(([1, 5], ([0, 0], [3, 20])), shape=(2, 36))
    assert np.array_equal((links > 0) @ encoder.looks(features.vectors), [naive[3] + naive[20], 0 * naive[0]])


def test_a_restored_encoder_puts_new_pictures_in_the_same_space(encoder, album, draw):
    encoder.sample_size = 20
    features = encoder.fit_transform(album, list(album))
    bundle = {
        key: value.copy() if isinstance(value, np.ndarray) else json.loads(json.dumps(value))
        for key, value in encoder.to_bundle().items()
    }
    album.add("new", draw("crosses", 99))
    again = restore_encoder(bundle).transform(album, list(album))
    assert np.allclose(again.vectors[:-1], features.vectors, atol=1e-4)
    assert features.names[cosines(again.vectors[-1:], features.vectors).argmax()].startswith("crosses")


def test_rows_follow_the_names_and_the_order_changes_nothing(encoder, album):
    encoder.sample_size = 20
    forward = encoder.fit_transform(album, list(album))
    backward = encoder.fit_transform(album, list(album)[::-1])
    assert forward.names == backward.names[::-1] == list(album)
    assert np.array_equal(forward.vectors, backward.vectors[::-1])
    assert forward.thumbnails == backward.thumbnails[::-1]


def test_dask_gives_identical_features(album):
    from distributed import Client

    with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        for encoder in (picture_encoder(), picture_encoder(paper=True)):
            encoder.sample_size = 20
            local = encoder.fit_transform(album, list(album))
            remote = encoder.fit_transform(album, list(album), Workers(client))
            assert np.array_equal(local.vectors, remote.vectors)


def test_awkward_pictures(encoder):
    with Pictures(INPUTS) as pictures:
        features = encoder.fit_transform(pictures, [*pictures.names, "absent.jpg"])
    assert set(features.skipped) == {"truncated.jpg", "absent.jpg"}
    assert "damaged" in features.skipped["truncated.jpg"]
    assert np.isfinite(features.vectors).all()
    vector = dict(zip(features.names, features.vectors))
    copies = [vector[name] for name in ("alpha.png", "cmyk.jpg", "exif-turned.jpg")]
    assert cosines([vector["reference.png"]], copies).min() > 0.4


def test_pictures_without_keypoints_are_counted_and_give_a_word_no_vector():
    encoder = picture_encoder(paper=True)
    with Pictures(INPUTS) as pictures:
        features = encoder.fit_transform(pictures, ["blank.png", "one-pixel.png", "reference.png"])
        assert encoder.fit_transform(pictures, ["blank.png"]).featureless == ["blank.png"]
    assert features.featureless == ["blank.png", "one-pixel.png"]
    words = normalize(sparse.csr_array([[1, 1, 0], [0, 1, 1]]) @ encoder.looks(features.vectors))
    assert words.any(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_tiny_collection_gives_every_tagged_word_a_vector(encoder, album, count):
    features = encoder.fit_transform(album, ["discs-0", "crosses-0", "discs-1"][:count])
    links = sparse.csr_array(np.vstack([np.eye(count), np.ones(count), np.zeros(count)]))
    words = normalize(links @ encoder.looks(features.vectors))
    assert words.any(axis=1).tolist() == [True] * (count + 1) + [False]
    if count == 3:
        assert cosines(words[:1], words[2:3]) > cosines(words[:1], words[1:2])


def test_a_video_resembles_its_frames(encoder, album, draw, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (96, 96))
    for number in range(16):
        writer.write(np.asarray(draw("discs" if number < 8 else "crosses", number)))
    writer.release()
    features = encoder.fit_transform(album, list(album))
    album["film.avi"] = (tmp_path / "film.avi").read_bytes()
    film = encoder.transform(album, ["film.avi"]).vectors
    discs, crosses, spikes = cosines(film, features.vectors).reshape(3, 12).mean(axis=1)
    assert min(discs, crosses) > spikes


def test_a_large_photograph_is_reduced_and_gets_a_small_thumbnail(album, draw):
    encoder = picture_encoder()
    album.add("wide", draw("spikes", 5, (128, 96)))
    features = encoder.fit_transform(album, list(album))
    album.add("large", draw("spikes", 5, (128, 96)).resize((2400, 1800)), "JPEG")
    large = encoder.transform(album, ["large"])
    assert features.names[cosines(large.vectors, features.vectors).argmax()] == "wide"
    thumbnail = Image.open(io.BytesIO(large.thumbnails[0]))
    assert (thumbnail.format, thumbnail.size) == ("JPEG", (96, 72))
    assert len(large.thumbnails[0]) < 3000


def test_one_good_picture_among_damaged_ones_is_found(encoder, album):
    encoder.sample_size = 2
    album.update(dict.fromkeys(list(album)[1:], b"not a picture"))
    features = encoder.fit_transform(album, list(album))
    assert (features.names, len(features.skipped)) == (["discs-0"], 35)
    with pytest.raises(InputError, match=r"None of the 35 pictures can be read.*not a picture"):
        encoder.fit_transform(album, list(album)[1:])
