"""E-books: the web pages that the spine lists, in its order."""

import posixpath
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ansptr.documents.extract.archive import opened, unpacked
from ansptr.documents.extract.builder import Builder, piece, plain
from ansptr.documents.extract.document import Document
from ansptr.documents.extract.html import add_page
from ansptr.errors import InputError
from ansptr.formats.plain import decode


def read(content: bytes) -> Document:
    builder = Builder()
    with opened(content, "epub") as book:
        name = _xml(book, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = _xml(book, name)
        builder.title = plain([piece(package.findtext(".//{*}title") or "")])
        links = {item.get("id"): item.get("href") for item in package.iterfind(".//{*}item")}
        listed = {
            item.get("href")
            for item in package.iterfind(".//{*}reference")
            if item.get("type") in ("toc", "index")
        }
        spine = (links[item.get("idref")] for item in package.iterfind(".//{*}itemref"))
        for link in dict.fromkeys(spine):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link)))
            if _is_encrypted(book, path):
                raise InputError("is copy-protected")
            if link not in listed:
                add_page(builder, decode(unpacked(book.read(path)), is_html=True), has_lines=False)
    return builder.document()


def _is_encrypted(book: ZipFile, path: str) -> bool:
    name = "META-INF/encryption.xml"
    return name in book.NameToInfo and path.encode() in book.read(name)


def _xml(book: ZipFile, name: str) -> Any:
    return etree.fromstring(book.read(name), etree.XMLParser(resolve_entities=False))
