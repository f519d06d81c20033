"""On musl, as on Alpine, search by meaning has no wheels, and no marker can say "not musl"."""

import sysconfig

from setuptools import setup
from setuptools.command.egg_info import egg_info

_NEED_GLIBC = ("fastembed", "lancedb", "onnxruntime", "pyarrow", "tokenizers")


class Requirements(egg_info):
    def run(self) -> None:
        if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or ""):
            project = self.distribution
            kept = [it for it in project.install_requires if not it.startswith(_NEED_GLIBC)]
            project.install_requires = project.metadata.install_requires = kept
        super().run()


setup(cmdclass={"egg_info": Requirements})
