import pytest

from tests.workspace.restore.project import Project


@pytest.fixture
def make_project(tmp_path, paths):
    made = []

    def make(name, **settings):
        made.append(Project(tmp_path / name, paths, **settings))
        return made[-1]

    yield make
    for each in made:
        each.points.close()


@pytest.fixture
def project(make_project):
    return make_project("shop")
