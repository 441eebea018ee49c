import os

import pytest

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.harness.files.search import contents, words_in
from pytest_healthcheck.harness.files.tree import Tree
from tests.support.files import write_tree


def absent(root, *names):
    tree = Tree(root, Limits())
    unseen = set(names)
    for _, content in contents(tree.entries(""), tree):
        unseen -= {word.decode() for word in words_in(content)}
        if not unseen:
            break
    return unseen


def test_every_file_of_every_batch_is_searched_for_whole_words(tmp_path):
    write_tree(tmp_path, {f"f{n}": f"call(name_{n}_x)" for n in range(70)})
    names = [f"name_{n}_x" for n in range(71)]
    assert absent(tmp_path, *names, "name_1") == {"name_70_x", "name_1"}


def test_a_word_beyond_the_first_read_and_one_in_utf_16_are_found(tmp_path):
    write_tree(tmp_path, {"a": " " * 32_765 + "late_name", "b": "wide_name".encode("utf-16")})
    assert absent(tmp_path, "late_name", "wide_name", "other") == {"other"}


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs Linux")
def test_pipes_and_dead_links_are_passed_over_and_an_early_end_closes_all_files(tmp_path):
    write_tree(tmp_path, {f"f{n}": "name" for n in range(10)})
    os.mkfifo(tmp_path / "a-pipe")
    (tmp_path / "a-link").symlink_to("gone")
    before = len(os.listdir("/proc/self/fd"))
    assert absent(tmp_path, "name") == set()
    assert len(os.listdir("/proc/self/fd")) <= before
