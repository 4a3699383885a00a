"""Packs the extension as a .vsix, which is a zip with two XML files beside the extension's own."""

import io
import zipfile
from importlib.resources import files
from xml.sax.saxutils import escape

import msgspec
from msgspec import Struct

SOURCE = files("agaa_tui.bridge") / "extension"

_CONTENT_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""


class Manifest(Struct, frozen=True, rename="camel"):
    name: str
    publisher: str
    version: str
    display_name: str
    description: str

    @property
    def id(self) -> str:
        return f"{self.publisher}.{self.name}"


def manifest() -> Manifest:
    return msgspec.json.decode((SOURCE / "package.json").read_bytes(), type=Manifest)


def _vsix_manifest(about: Manifest) -> str:
    return f"""<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{about.name}" Version="{about.version}" Publisher="{about.publisher}"/>
    <DisplayName>{escape(about.display_name)}</DisplayName>
    <Description xml:space="preserve">{escape(about.description)}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>
"""


def packed() -> bytes:
    """The same bytes each time, since no entry carries a date."""
    contents = {
        "[Content_Types].xml": _CONTENT_TYPES.encode(),
        "extension.vsixmanifest": _vsix_manifest(manifest()).encode(),
    }
    for file in SOURCE.iterdir():
        if file.name.endswith((".js", ".json")):
            contents[f"extension/{file.name}"] = file.read_bytes()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as vsix:
        for name in sorted(contents):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            vsix.writestr(entry, contents[name], zipfile.ZIP_DEFLATED)
    return archive.getvalue()
