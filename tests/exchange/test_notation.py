"""Powers, indices and formulas keep their meaning in plain text."""

import pytest

from annotator.exchange import formats
from annotator.exchange.formats.records import InputFile

FILES = {
    "ris": "TY  - JOUR\nAB  - {}\nER  - \n",
    "medline": "PMID- 31000001\nAB  - {}\n",
    "csv": "pmid\tabstract\n31000001\t{}\n",
    "literature-jsonl": '{{"abstract": "{}"}}',
    "pubmed-xml": "<MedlineCitation xmlns:mml='m:m'><PMID>1</PMID><Abstract><AbstractText>{}</AbstractText></Abstract>"
    "</MedlineCitation>",
    "jats": "<article xmlns:mml='m:m'><front/><body><p>{}</p></body></article>",
}
HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"


def math(inner):
    return f"<math>{inner}</math>".replace("<m", "<mml:m").replace("</m", "</mml:m")


def read(name, marked):
    [record] = formats.read(InputFile("a", FILES[name].format(f"We saw {marked} there.").encode()), [].append, name)
    return record.text.removeprefix("We saw ").removesuffix(" there.")


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("10<sup>5</sup> at 10<sup>-6</sup>", "10⁵ at 10⁻⁶"),
        ("10<sup>&#8722;</sup><sup>6</sup> and 10 <sup>7</sup>", "10⁻⁶ and 10 ⁷"),
        ("<b>10</b><i><sup>5</sup></i> and 10&lt;sup&gt;5&lt;/sup&gt;", "10⁵ and 10⁵"),
        ("10<sup>5.5</sup>, 2<sup>-ΔΔCt</sup> and 2<sup>n</sup>", "10^5.5, 2^(-ΔΔCt) and 2^n"),
        ("log<sub>10</sub>5 and SO<sub>4</sub><sup>2-</sup>", "log₁₀5 and SO4²⁻"),
        ("CO<sub>2</sub>, Ca<sup>2+</sup>, CD4<sup>+</sup>, 2<sup>nd</sup>", "CO2, Ca2+, CD4+, 2nd"),
        ("nerves<sup>12</sup> in 2019<sup>1,2</sup>", "nerves¹² in 2019¹˒²"),
        ("½ and 1<sup>1</sup>/<sub>2</sub>", "½ and 1 1/2"),
        (math(HALF), "1/2"),
        (math(f"<mn>1</mn>{HALF}"), "1 1/2"),
        (math("<msup><mn>10</mn><mrow><mo>-</mo><mn>5</mn></mrow></msup>"), "10⁻⁵"),
        (math("<mfrac><mrow><mi>α</mi><mo>+</mo><mi>b</mi></mrow><msqrt><mn>2</mn></msqrt></mfrac>"), "(α+b)/(√2)"),
    ],
)
def test_every_reader_keeps_the_meaning(marked, plain):
    assert {name: read(name, marked) for name in FILES} == dict.fromkeys(FILES, plain)


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        (r"<tex-math>\alpha</tex-math>-synuclein", "α-synuclein"),
        (r"<tex-math>\usepackage{a}\begin{document}$$2\times 10^{-5}$$\end{document}</tex-math>", "2× 10⁻⁵"),
        (r"<tex-math>\frac{1}{2}\hat{x}</tex-math>", r"1/2 \hat{x}"),
        (f"<alternatives><tex-math>1/2</tex-math>{math(HALF)}</alternatives>", "1/2"),
        ("<inline-graphic/>", "[formula]"),
        ("10<sup><xref ref-type='bibr'>5</xref>,<xref ref-type='bibr'>6</xref></sup>", "10"),
        ("10<xref ref-type='bibr'><sup>5</sup></xref>", "10"),
    ],
)
def test_formulas_and_citations_in_full_text(marked, plain):
    assert read("jats", f"<inline-formula>{marked}</inline-formula>") == plain
