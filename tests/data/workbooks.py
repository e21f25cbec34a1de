"""Small workbooks, built in memory."""

import io
import struct
import zipfile

import openpyxl


def build_workbook(modify=None, **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if modify:
        modify(book)
    book.save(file)
    return file.getvalue()


def build_zip(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def build_raw_xlsx(rows, strings="", after=""):
    """Return a workbook whose one sheet has the XML `rows`."""
    with zipfile.ZipFile(io.BytesIO(build_workbook(A=[[1]]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = f"<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>"
    parts["xl/worksheets/sheet1.xml"] = sheet
    parts["xl/sharedStrings.xml"] = f"<sst>{strings}</sst>"
    return build_zip(parts)


def wrap_in_compound_file(stream):
    """Return an OLE container of 512-byte sectors: the FAT, the directory, then `stream`."""
    sector_count, fat_count, end_of_chain = -(-len(stream) // 512), 20, -2
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x", 62, 3, 0xFFFE, 9, 6)
    locations = [0, fat_count, fat_count, 0, 4096, end_of_chain, 0, end_of_chain, 0]
    header += struct.pack(f"<{9 + fat_count}i", *locations, *range(fat_count))
    first = fat_count + 1
    chains = [
        *[-3] * fat_count,
        end_of_chain,
        *range(first + 1, first + sector_count),
        end_of_chain,
    ]
    directory = b"".join(
        struct.pack("<64sHBB3i36x2i4x", name.encode("utf-16-le"), 2 * len(name) + 2, *fields)
        for name, *fields in [
            ("Root Entry", 5, 1, -1, -1, 1, end_of_chain, 0),
            ("Workbook", 2, 1, -1, -1, -1, first, len(stream)),
        ]
    )
    return (
        header.ljust(512, b"\xff")
        + struct.pack(f"<{len(chains)}i", *chains).ljust(fat_count * 512, b"\xff")
        + directory.ljust(512, b"\0")
        + stream.ljust(sector_count * 512, b"\0")
    )


def format_ods_cell(value, attributes=""):
    if isinstance(value, str):
        kind = 'office:value-type="string"'
    else:
        kind = f'office:value-type="float" office:value="{value}"'
    return f"<table:table-cell {kind} {attributes}><text:p>{value}</text:p></table:table-cell>"


def format_ods_row(*cells, repeats=1):
    repeated = f'table:number-rows-repeated="{repeats}"'
    return f"<table:table-row {repeated}>{''.join(cells)}</table:table-row>"


def build_ods_file(**sheets):
    """Return an .ods file with each sheet's row XML. A sheet named Hidden is hidden."""
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{name}">{rows}</table:table>'
        for name, rows in sheets.items()
    )
    content = (
        f"<office:document-content {namespaces}><office:automatic-styles>"
        '<style:style style:name="Hidden"><style:table-properties table:display="false"/>'
        "</style:style></office:automatic-styles><office:body>"
        f"<office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )
