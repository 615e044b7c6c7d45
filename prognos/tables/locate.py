"""From a source to a plain file on this machine: downloaded, checked and unpacked."""

import gzip
import os
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit

from prognos.config.source import Source
from prognos.errors import InputError
from prognos.tables.grid import Reading
from prognos.tables.limits import MAX_LOADED_BYTES, MAX_UNPACKED_BYTES, require_within

_NOT_TABLES = (".pdf", ".doc", ".docx", ".md", ".html", ".png", ".jpg")


def origin_of(source: Source) -> str:
    if source.synthetic:
        return f"the synthetic {source.synthetic} cohort's {source.dataset}"
    if source.url:
        return PurePosixPath(unquote(urlsplit(source.url).path)).name or "download"
    return Path(source.file).name if source.file else f"{source.package}'s {source.dataset}"


def locate(reading: Reading) -> Path:
    source = reading.source
    path = _download(source) if source.url else (reading.folder / str(source.file)).absolute()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    zipped = path.suffix.lower() == ".zip"
    if source.file and not (zipped and source.member):
        _require_checksum(path, source, str(path))
    archive = path
    try:
        if zipped:
            path = _unzip(path, reading)
            if source.member:
                _require_checksum(path, source, f"{source.member} in {archive}")
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as packed:
                path = _unpack(packed, path.stem, reading)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        remedy = f"Delete {archive} to download it again." if source.url else "Unpack it yourself, and name the table."
        raise InputError(f"Cannot unpack {reading.origin}: {error}. {remedy}") from error
    return path


def _require_checksum(path: Path, source: Source, name: str) -> None:
    if source.sha256 and not _has_checksum(path, source):
        raise InputError(f"{name} does not have the study's sha256. Restore the file, or change the checksum.")


def _has_checksum(path: Path, source: Source) -> bool:
    import pooch

    return path.is_file() and pooch.file_hash(str(path)) == str(source.sha256).lower()


def _download(source: Source) -> Path:
    import pooch

    name, checksum = origin_of(source), str(source.sha256).lower()
    folder = os.environ.get("PROGNOS_DATA")
    member = source.member if name.lower().endswith(".zip") else None
    pinned = PurePosixPath(member).name if member else name
    # Some publishers put a hash before a file's name, and copies go without it.
    for copy in sorted(Path(folder).glob("*")) if folder else ():
        if pinned.endswith(copy.name) and _has_checksum(copy, source):
            return copy.absolute()
    # An archive whose member is pinned is checked once that is unpacked.
    if folder and member and (Path(folder) / name).is_file():
        return (Path(folder) / name).absolute()
    pooch.get_logger().setLevel("WARNING")
    try:
        cache = pooch.os_cache("prognos") / checksum
        return Path(pooch.retrieve(source.url, None if member else checksum, fname=name, path=cache))
    except (OSError, ValueError) as error:
        cause = "cannot be downloaded" if isinstance(error, OSError) else "does not have the study's sha256"
        place = f"in {folder}" if folder else "in a folder, and name that folder in the variable PROGNOS_DATA"
        raise InputError(f"{source.url} {cause}. Put the file {pinned} with sha256 {checksum} {place}.") from error


def _unzip(path: Path, reading: Reading) -> Path:
    with zipfile.ZipFile(path) as archive:
        members = sorted(archive.infolist(), key=lambda member: -member.file_size)
        name = reading.choose("member", [member.filename for member in members if _may_be_table(member)])
        require_within(archive.getinfo(name).file_size, _limit(reading), "bytes unpacked", reading.origin)
        with archive.open(name) as packed:
            return _unpack(packed, name, reading)


def _may_be_table(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename.lower())
    return not (member.is_dir() or path.name.startswith((".", "readme", "license")) or path.suffix in _NOT_TABLES)


def _limit(reading: Reading) -> int:
    return MAX_LOADED_BYTES if reading.whole else MAX_UNPACKED_BYTES


def _unpack(packed: IO[bytes] | gzip.GzipFile, name: str, reading: Reading) -> Path:
    path = reading.scratch() / PurePosixPath(name.replace("\\", "/")).name
    with path.open("wb") as plain:
        while block := packed.read(1 << 22):
            require_within(plain.tell() + len(block), _limit(reading), "bytes unpacked", reading.origin)
            plain.write(block)
    return path
