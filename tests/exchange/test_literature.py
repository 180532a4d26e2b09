"""The readers of literature, as plain functions."""

import json

import pytest

from annotator.exchange import formats
from annotator.exchange.formats.literature.abstracts import sections
from annotator.exchange.formats.records import InputFile
from benchmarks.support.data import SHARED
from ml.errors import InputError
from tests.shared import needs_corpora

TITLE = "Does the vagus end here? A study."
AIM, RESULT = "We traced the naïve vagus nerve.", "It reached the stomach (95% CI: 1 to 2)."
ABSTRACT = f"OBJECTIVE: {AIM} MAIN RESULTS: {RESULT}"
PAPER = {
    "pubmed-xml": f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>31234567</PMID><Article>
        <Journal><JournalIssue><PubDate><MedlineDate>2019 Nov-Dec</MedlineDate></PubDate></JournalIssue></Journal>
        <ArticleTitle>{TITLE}</ArticleTitle><Abstract>
        <AbstractText Label="OBJECTIVE">{AIM.replace("vagus", "<i>vagus</i>")}</AbstractText>
        <AbstractText Label="MAIN RESULTS">{RESULT}</AbstractText></Abstract></Article>
        </MedlineCitation></PubmedArticle></PubmedArticleSet>""",
    "medline": f"PMID- 31234567\nDP  - 2019 Nov\nTI  - {TITLE}\nAB  - OBJECTIVE: {AIM} MAIN \n      RESULTS: {RESULT}",
    "ris": f"TY  - JOUR\nT1  - {TITLE}\nN2  - Objective: {AIM}\nMain results: {RESULT}\nPY  - 2019///\n"
    "DO  - 10.1000/x\nUR  - https://pubmed.ncbi.nlm.nih.gov/31234567/\nER  - \n",
    "pubmed-text": f"1. Gut. 2019 Nov;1(2):3.\n\n{TITLE}\n\nFirst A(1).\n\nAuthor information:\n(1)A lab.\n\n"
    f"Comment in\n    Gut. 2020.\n\nOBJECTIVE: {AIM}\nMAIN RESULTS: {RESULT}\n\n© 2019.\n\n"
    "DOI: 10.1000/x\nPMID: 31234567 [Indexed for MEDLINE]",
    "csv": f"DOI,PubMed ID,Title,Year,Abstract\n10.1000/x,31234567.0,{TITLE},2019,{ABSTRACT} © 2019 A press.\n",
    "literature-jsonl": json.dumps({"pmid": 31234567, "title": TITLE, "abstract": ABSTRACT, "year": 2019}) + "\n",
}


def read(content, name="file"):
    lost = []
    source = InputFile(name, content.encode() if isinstance(content, str) else content)
    return list(formats.read(source, lost.append)), [item.why for item in lost]


def jats(body):
    ids = '<article-id pub-id-type="pmid">5</article-id><article-id pub-id-type="pmc">77</article-id>'
    return f"<article><front><article-meta>{ids}</article-meta></front>{body}</article>"


@pytest.mark.parametrize("name", PAPER)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_every_format_gives_the_same_paper(name, encoding, ending):
    data = PAPER[name].replace("\n", ending).encode(encoding)
    records, lost = read(data)
    assert formats.recognise(InputFile("file", data)) == name
    assert [(each.section, each.text, each.is_sentence) for each in records] == [
        ("Title", TITLE, True),
        ("Objective", AIM, False),
        ("Main results", RESULT, False),
    ]
    assert ({(each.document, each.title, each.year) for each in records}, lost) == ({("31234567", TITLE, 2019)}, [])


@pytest.mark.parametrize("name", ["medline", "ris", "pubmed-text", "literature-jsonl"])
def test_downloads_that_were_joined_keep_their_papers_apart(name):
    joint = "\n\ufeff" if name == "medline" else ""
    records, _ = read(PAPER[name] + joint + PAPER[name].replace("31234567", "31234568"))
    assert [each.document for each in records] == ["31234567"] * 3 + ["31234568"] * 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PAPER["ris"] + "TY  - JOUR\nTI  - Cut", "line 9: .*cut short"),
        (PAPER["pubmed-text"] + "\n\n2. Gut. 2020.\n\nCut", "line 21: .*cut short"),
        (PAPER["pubmed-xml"][:-30], "line 6: broken XML"),
        (PAPER["literature-jsonl"] + '{"title": "Cut', "line 2: not a JSON object"),
        (PAPER["literature-jsonl"] + '{"title": "A", "text": "B"}', "line 2: "),
    ],
)
def test_a_broken_file_is_named_with_its_line(content, message):
    with pytest.raises(InputError, match=message):
        list(
            formats.read(InputFile("file", content.encode()), print, next(n for n in PAPER if PAPER[n][:9] in content))
        )


@pytest.mark.parametrize("text", ["COPD: a review.", "We had two aims: speed and cost.", "It rose (OR: 2; CI: 1-3)."])
def test_a_colon_is_not_always_a_heading(text):
    assert [part.text for part in sections(text)] == [text]


def test_files_that_passed_through_other_programs():
    assert read(PAPER["ris"].replace("N2  - ", "N2\xa0\xa0– ").replace("ï", "i\u0308"))[0][1].text == AIM
    assert read(PAPER["csv"].replace("31234567.0", "3.1234567E+07"))[0][0].document == "31234567"
    assert read(PAPER["csv"].replace("31234567.0", "#DIV/0!"))[0][0].document == "10.1000/x"
    assert [each.text for each in read('{"title": "Guts", "abstract": NaN}')[0]] == ["Guts"]


def test_deleted_citations_and_missing_abstracts_are_counted():
    records, lost = read(
        "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>9</PMID><Article>"
        "<ArticleTitle>10<sup>5</sup> Ca<sup>2+</sup> ions</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
        "<DeleteCitation><PMID>1</PMID><PMID>2</PMID></DeleteCitation></PubmedArticleSet>"
    )
    assert [each.text for each in records] == ["10⁵ Ca2+ ions"]
    assert lost == [
        "records with no abstract, of which only the title is read: 1",
        "citations that PubMed has deleted: 2",
    ]


@pytest.mark.parametrize("doctype", ['[<!ENTITY e SYSTEM "{uri}">]', 'SYSTEM "{uri}"'])
def test_xml_reads_no_other_file(tmp_path, doctype):
    (tmp_path / "other").write_text("outside" if "ENTITY" in doctype else '<!ENTITY e "outside">')
    head = f"<!DOCTYPE article {doctype.format(uri=(tmp_path / 'other').as_uri())}>"
    with pytest.raises(InputError, match="broken XML"):
        read(head + jats("<body><p>&e;</p></body>"))


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        ("It is the gut [«1»,«2»–«4»]. So.", "It is the gut. So."),
        ("It is the gut «[1]», «[2]», and more.", "It is the gut, and more."),
        ("It is the gut.<sup>«12»,«13»</sup>It ends.", "It is the gut. It ends."),
        ("The gut<sup>«3»</sup> ends («1»).", "The gut ends."),
        ("The gut (see «Name et al., 2001»; «Other, 2002a») ends.", "The gut ends."),
        ("The gut (Name et al., «2001», «2003»; Other and Name, «2002») ends.", "The gut ends."),
        ("The ganglion (SCG; «Name, 2001») ends.", "The ganglion (SCG) ends."),
        ("The nerves (Vagus, Phrenic; «Name, 2001») end.", "The nerves (Vagus, Phrenic) end."),
        ("«Name et al. (2001)» saw it.", "Name et al. (2001) saw it."),
        ('It ends (<xref ref-type="fig">Fig. 2</xref>).', "It ends (Fig. 2)."),
        ("<bold>Animals.</bold> Rats ate.", "Rats ate."),
        ("<italic>E. coli</italic> grew.", "E. coli grew."),
    ],
)
def test_citation_marks_and_headings_leave_the_sentence(paragraph, text):
    paragraph = paragraph.replace("«", '<xref ref-type="bibr">').replace("»", "</xref>")
    assert [each.text for each in read(jats(f"<body><p>{paragraph}</p></body>"))[0]] == [text]


def test_an_article_gives_its_prose_by_section():
    records, lost = read(
        jats(
            "<body><sec><title>2. Methods</title><sec><title>Rats</title><p>We cut<fig><label>Fig. 1</label><caption>"
            "<p>A nerve.</p></caption></fig> it.<table-wrap><table><tr><td><p>7</p></td></tr></table></table-wrap></p>"
            "</sec></sec></body><back><ref-list><ref><p>A book.</p></ref></ref-list></back>"
        ).replace("<article>", '<article xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/">')
    )
    assert [(each.document, each.section, each.text) for each in records] == [
        ("PMC77", "Methods", "We cut it."),
        ("PMC77", "Caption", "A nerve."),
    ]
    assert lost == ["tables, of which only the caption is read: 1"]


@needs_corpora
@pytest.mark.parametrize(
    ("path", "name", "documents", "with_text", "first", "year"),
    [
        ("medline_nbib/pubmed-balloongui-set.nbib", "medline", 75, 70, "30776994", 2019),
        ("pubmed_abstract_text/abstract-NiranjanNa-set.txt", "pubmed-text", 144, 139, "42032065", 2026),
        ("pubmed_abstract_text/pubmed_result_2020.txt", "pubmed-text", 249, 213, "32113880", 2020),
        ("pubmed_csv/csv-googletipa-set.csv", "pubmed-csv", 51, 0, "29906016", 2018),
        ("pubmed_csv/legacy_pubmed_result.csv", "pubmed-csv", 26, 0, "25543385", 2014),
        ("pubmed_xml/metapub_book_20301577.xml", "pubmed-xml", 1, 1, "20301577", 2006),
        ("pubmed_xml/biopython_pubmed2.xml", "pubmed-xml", 2, 2, "11748933", 2001),
        ("pmc_jats/pone.0046493.nxml", "jats", 1, 1, "PMC3460867", 2012),
        ("ris/embase.ris", "ris", 10, 8, "38773066", 2024),
        ("ris/endnote.ris", "ris", 10, 8, "10.1002/ar.25520", 2024),
        ("ris/scopus.ris", "ris", 10, 10, "38580657", 2024),
        ("../corpora/sjogren/pubmed_data_cleaned.csv", "csv", 2000, 2000, "abstract 1", None),
    ],
)
def test_real_downloads(path, name, documents, with_text, first, year):
    data = (SHARED / "formats" / path).read_bytes()
    records, _ = read(data)
    assert formats.recognise(InputFile("file", data)) == name
    assert len({each.document for each in records}) == documents
    assert len({each.document for each in records if each.section != "Title"}) == with_text
    assert (records[0].document, records[0].year) == (first, year)
    assert not any("Author information" in each.text or "©" in each.text for each in records)
