"""The terms of FFmpeg and the libraries beside it, which PyAV's wheels carry with no licence texts.

FFmpeg there calls itself LGPL, but it is linked with x264 and x265, which are GPL, and does not
load without them. So a bundle that holds it is passed on under the GPL.
"""

import re
from collections.abc import Iterable
from pathlib import Path

_FFMPEG = "FFmpeg", "LGPL-3.0", "https://ffmpeg.org"
_GCC = "GCC's run time", "GPL-3.0 with the GCC Runtime Library Exception", "https://gcc.gnu.org"

# The start of a file's name after "lib": its project, the licence it is used under, and its source.
_LIBRARIES = {
    **dict.fromkeys(("avcodec", "avdevice", "avfilter", "avformat", "avutil"), _FFMPEG),
    **dict.fromkeys(("swresample", "swscale"), _FFMPEG),
    **dict.fromkeys(("gcc_s", "stdc++"), _GCC),
    **dict.fromkeys(
        ("nettle", "hogweed"), ("Nettle", "LGPL-3.0", "https://ftp.gnu.org/gnu/nettle")
    ),
    **dict.fromkeys(
        ("webp", "sharpyuv"), ("libwebp", "BSD-3-Clause", "https://github.com/webmproject/libwebp")
    ),
    **dict.fromkeys(("xau", "xcb"), ("X.Org's libraries", "MIT", "https://www.x.org")),
    "asound": ("ALSA", "LGPL-2.1", "https://www.alsa-project.org"),
    "dav1d": ("dav1d", "BSD-2-Clause", "https://code.videolan.org/videolan/dav1d"),
    "drm": ("libdrm", "MIT", "https://gitlab.freedesktop.org/mesa/libdrm"),
    "freetype": ("FreeType", "FTL", "https://freetype.org"),
    "fribidi": ("FriBidi", "LGPL-2.1", "https://github.com/fribidi/fribidi"),
    "gmp": ("GMP", "LGPL-3.0", "https://gmplib.org"),
    "gnutls": ("GnuTLS", "LGPL-2.1", "https://gnutls.org"),
    "harfbuzz": ("HarfBuzz", "MIT", "https://github.com/harfbuzz/harfbuzz"),
    "iconv": ("libiconv", "LGPL-2.1", "https://www.gnu.org/software/libiconv"),
    "opus": ("Opus", "BSD-3-Clause", "https://opus-codec.org"),
    "svtav1": ("SVT-AV1", "BSD-3-Clause-Clear", "https://gitlab.com/AOMediaCodec/SVT-AV1"),
    "tasn1": ("Libtasn1", "LGPL-2.1", "https://www.gnu.org/software/libtasn1"),
    "unibreak": ("libunibreak", "Zlib", "https://github.com/adah1972/libunibreak"),
    "unistring": ("libunistring", "LGPL-3.0", "https://www.gnu.org/software/libunistring"),
    "vmaf": ("VMAF", "BSD-2-Clause-Patent", "https://github.com/Netflix/vmaf"),
    "vpl": ("Intel VPL", "MIT", "https://github.com/intel/libvpl"),
    "vpx": ("libvpx", "BSD-3-Clause", "https://github.com/webmproject/libvpx"),
    "winpthread": ("winpthreads", "MIT", "https://www.mingw-w64.org"),
    "x264": ("x264", "GPL-2.0 or later", "https://code.videolan.org/videolan/x264"),
    "x265": ("x265", "GPL-2.0 or later", "https://bitbucket.org/multicoreware/x265_git"),
    "zlib": ("zlib", "Zlib", "https://zlib.net"),
}

HEADLINE = """\
Alcurio's own code is under the MIT licence. This copy also holds x264 and x265, inside FFmpeg, so
as a whole it is under the GNU General Public License, version 3, and comes with no warranty.
Whoever passes it on must offer its source code too. See "FFmpeg".
"""
_TERMS = """\
Alcurio reads compressed sound with FFmpeg, as built for PyAV {version} and unchanged. Each library
is the copyright of its project's authors. The scripts that built them, which name the exact source
archives, are at https://github.com/PyAV-Org/pyav-ffmpeg.
"""


def libraries_among(files: Iterable[Path]) -> list[Path]:
    """The shared libraries that a wheel of PyAV brought, on any system."""
    return [
        path
        for path in files
        if path.parent.name == "av.libs" or path.parent.parts[-2:] == ("av", ".dylibs")
        if re.search(r"\.(so|dll|dylib)\b", path.name)
    ]


def terms(libraries: Iterable[Path], version: str) -> tuple[str, set[str]]:
    """What the notices say of these libraries, and the SPDX names of the licences to print."""
    projects = set()
    for path in libraries:
        name = path.name.lower().removeprefix("lib")
        known = [project for start, project in _LIBRARIES.items() if name.startswith(start)]
        if not known:
            raise LookupError(f"PyAV brings {path.name}. Add its licence to {Path(__file__).name}.")
        projects.add(known[0])
    lines = [f"{project}: {licence}. Source code: {url}" for project, licence, url in projects]
    text = "\n".join([_TERMS.format(version=version), *sorted(lines, key=str.lower)])
    return text, {"GPL-3.0", *(licence.split()[0] for _, licence, _ in projects)}
