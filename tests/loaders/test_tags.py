"""Tags as data sets ship them."""

import shutil

import pytest

from graphdsm.loaders import InputError, read_tags


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_a_class_and_a_caption_beside_each_picture(inputs, tmp_path, packed):
    classes, sidecar = (inputs / "collected" / name for name in ("classes", "sidecar"))
    if packed:
        classes, sidecar = (shutil.make_archive(tmp_path / path.name, "zip", path) for path in (classes, sidecar))
    assert read_tags(classes) == {f"{bird}/{i}.png": [bird] for bird in ("heron", "otter") for i in (1, 2)}
    assert read_tags(sidecar) == {"a.png": ["otter, river"], "b.png": ["heron, river"], "c.png": ["fox"]}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"train/001.Sea_Otter/images/a.jpg": "", "val/fox/b.jpg": "", "val/fox/b.txt": "0 0.5", "README.txt": "x"},
            {"train/001.Sea_Otter/images/a.jpg": ["Sea_Otter"], "val/fox/b.jpg": ["fox"]},
        ),
        ({"x/a.jpg": "", "x/a.jpg.txt": "otter\nR&amp;D", "y/b.jpg": ""}, {"x/a.jpg": ["otter", "R&D"]}),
        ({"a.txt": "otter", "b.caption": "fox"}, {"a": ["otter"], "b": ["fox"]}),
        ({"train/a.jpg": "", "train/metadata.csv": "file_name,text\na.jpg,otter\n"}, {"train/a.jpg": ["otter"]}),
    ],
)
def test_folders(write, tmp_path, files, expected):
    for name, content in files.items():
        write(f"t/{name}", content)
    assert read_tags(tmp_path / "t") == expected


def test_a_folder_of_pictures_alone_has_no_tags(inputs):
    with pytest.raises(InputError, match="pics holds no tags"):
        read_tags(inputs / "collected/pics")


def test_a_label_verified_as_absent_tags_nothing(inputs):
    assert read_tags(inputs / "collected/verified-labels.csv") == {"a": ["otter"], "b": ["heron"], "c": ["heron"]}


@pytest.mark.parametrize(
    "content",
    [
        "image,otter,fox,split\na.jpg,1,0,train\nb.jpg,0,1.0,test\n",
        "filename;otter;fox\na.jpg;TRUE;FALSE\nb.jpg;FALSE;TRUE\n",
        "fox,otter,image,\nn/a,1,a.jpg,\n1,0,b.jpg,\n",
        ",otter,fox\na.jpg,x,\nb.jpg,,x\n",
        "2\notter fox\na.jpg 1 -1\nb.jpg -1  1\n",
        '{"image": "a.jpg", "otter": true, "fox": false}\n{"image": "b.jpg", "otter": false, "fox": true}',
        "image,tag,present\na.jpg,otter,yes\na.jpg,fox,no\nb.jpg,fox,yes\n",
        "ImageID,LabelName,Confidence\na.jpg,otter,0.9\na.jpg,fox,0.1\nb.jpg,fox,1\n",
        "image,label,checked\na.jpg,otter,0\nb.jpg,fox,1\n",
    ],
)
def test_label_tables(write, content):
    assert read_tags(write("t", content)) == {"a.jpg": ["otter"], "b.jpg": ["fox"]}
