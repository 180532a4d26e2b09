"""The public corpora that the causal models learn from: where each is pinned, who labelled it, and its licence."""

from dataclasses import dataclass
from urllib.parse import quote

ORIGIN = "https://raw.githubusercontent.com"


@dataclass(frozen=True, kw_only=True)
class PublishedFile:
    # What it is called in the corpus's folder.
    name: str
    # Where it is in the repository.
    path: str
    # The size and the checksum of the file as it was published.
    size: int
    sha256: str


@dataclass(frozen=True, kw_only=True)
class CatalogueEntry:
    title: str
    credit: str
    licence: str
    repository: str
    commit: str
    files: tuple[PublishedFile, ...]

    def address_of(self, file: PublishedFile, origin: str = ORIGIN) -> str:
        return f"{origin.rstrip('/')}/{self.repository}/{self.commit}/{quote(file.path)}"


# By the name of each corpus's folder.
CATALOGUE: dict[str, CatalogueEntry] = {
    "semeval2010_task8": CatalogueEntry(
        title="SemEval-2010 Task 8",
        credit="Hendrickx, Kim, Kozareva, Nakov, Ó Séaghdha, Padó, Pennacchiotti, Romano and Szpakowicz (2010)",
        licence="CC BY 3.0 Unported",
        repository="sahitya0000/Relation-Classification",
        commit="8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c",
        files=(
            PublishedFile(
                name="TRAIN_FILE.TXT",
                path="corpus/SemEval2010_task8_training/TRAIN_FILE.TXT",
                size=1_397_759,
                sha256="c22fee88957d245a4b1650c6743eb8c594dcdeffc6a2aa1fa6cced059eebf0e3",
            ),
            PublishedFile(
                name="TEST_FILE_FULL.TXT",
                path="corpus/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT",
                size=473_888,
                sha256="9ec7a35d5582b4da0fb72aa55a6121bc414ade573459e1dcf68bf189f8c18ae8",
            ),
        ),
    ),
    "ade_v2": CatalogueEntry(
        title="ADE corpus, version 2",
        credit="Gurulingappa et al. (2012), J Biomed Inform 45(5)",
        licence="None stated; its README asks for a citation",
        repository="trunghlt/AdverseDrugReaction",
        commit="2851af96e26050cf551a2e1f716ff861f7b1059b",
        files=(
            PublishedFile(
                name="DRUG-AE.rel",
                path="ADE-Corpus-V2/DRUG-AE.rel",
                size=1_423_024,
                sha256="542cdc483ccc94927762eaf2c9a8ecac49a6c10037dda2895be6a6e20160f75a",
            ),
            PublishedFile(
                name="ADE-NEG.txt",
                path="ADE-Corpus-V2/ADE-NEG.txt",
                size=2_308_469,
                sha256="8f506c159042ce354fbf26981dc39971dde8f09b1158d94106eab1e516e53fcf",
            ),
        ),
    ),
    "causal_timebank": CatalogueEntry(
        title="Causal-TimeBank",
        credit="Mirza, Sprugnoli, Tonelli and Speranza (2014); converted for UniCausal by Tan, Zuo and Ng (2023)",
        licence="None stated for the data, which is newswire",
        repository="tanfiona/UniCausal",
        commit="96ed92bdf2b3e0954d271e0232ed1f93b02caba6",
        files=(
            PublishedFile(
                name="ctb_train.csv",
                path="data/splits/ctb_train.csv",
                size=1_572_839,
                sha256="d597f2f61131b740c7c8db335f34da17295d4974b8cbf955d88cc553b701b401",
            ),
            PublishedFile(
                name="ctb_test.csv",
                path="data/splits/ctb_test.csv",
                size=234_162,
                sha256="de96d7a9e174cebbdd23579b84caa5b1ef8e9ebce09709c905cc66ad1944a240",
            ),
        ),
    ),
    "fincausal2020": CatalogueEntry(
        title="FinCausal 2020",
        credit="Mariko, Abi-Akl, Labidurie, Durfort, de Mazancourt and El-Haj (2020)",
        licence="None stated",
        repository="yseop/YseopLab",
        commit="88d7da13a83fdbfc1f9343fb7f6e6cf04c9fe234",
        files=(
            PublishedFile(
                name="trial_fnp2020-fincausal-task1.csv",
                path="FNP_2020_FinCausal/data/trial/fnp2020-fincausal-task1.csv",
                size=1_963_731,
                sha256="ddfc7d1df79181abe10c4e4b906b206df67f0e611a8894649d6a5fb148a2cbfe",
            ),
            PublishedFile(
                name="trial_fnp2020-fincausal-task2.csv",
                path="FNP_2020_FinCausal/data/trial/fnp2020-fincausal-task2.csv",
                size=527_787,
                sha256="35bb48b6d1efaa0622aa9745501ee547e7ca6102eeec7c49d931779a4e710561",
            ),
            PublishedFile(
                name="practice_fnp2020-fincausal2-task1.csv",
                path="FNP_2020_FinCausal/data/practice/fnp2020-fincausal2-task1.csv",
                size=3_045_746,
                sha256="f473947ad6a38d90083eeb19319455d2c6022bf5786d25da529031bd53505310",
            ),
            PublishedFile(
                name="practice_fnp2020-fincausal2-task2.csv",
                path="FNP_2020_FinCausal/data/practice/fnp2020-fincausal2-task2.csv",
                size=877_488,
                sha256="3c587ca5afe0bd8532bc3cbe22fab40426f59d4a1c3efe37bcf14fee39dd0575",
            ),
        ),
    ),
    "scite": CatalogueEntry(
        title="SCITE",
        credit="Li, Li, Zou and Ren (2021), Neurocomputing 423",
        licence=(
            "CC BY-NC 4.0 (non-commercial use only) by its README, though its LICENSE file is Apache-2.0. "
            "Its sentences are SemEval's, under CC BY 3.0"
        ),
        repository="Das-Boot/scite",
        commit="e54718d2dc3be06918dd4f59627cbc460a615cc1",
        files=(
            PublishedFile(
                name="train-corpus.xml",
                path="corpus/train-corpus.xml",
                size=933_059,
                sha256="5cb66dc584efbf6fe27eac3dceb69b4990d10e84950df4c75b111fae272d0067",
            ),
            PublishedFile(
                name="test-corpus.xml",
                path="corpus/test-corpus.xml",
                size=164_640,
                sha256="cb58f1c64a192904a3275a119a0a0e4eba996fe5622ce063eadffd0299c90caa",
            ),
        ),
    ),
    "pubmedcausal": CatalogueEntry(
        title="PubMedCausal",
        credit="The PubMedCausal authors (josiahpaul07 on GitHub)",
        licence="None stated",
        repository="josiahpaul07/PubMedCausal_Exp",
        commit="6d521c93843037dbe7ef7547ea64f62c01209aaa",
        files=(
            PublishedFile(
                name="train.json",
                path="PUBMEDCAUSAL/data/prepared/extraction_combined/train.json",
                size=1_462_386,
                sha256="6d88d9c7d216b0cb47090508b928b9cceb7cdf298aa81add5f1ea2a89c94bab8",
            ),
        ),
    ),
    "pubmed_causal_language": CatalogueEntry(
        title="Causal language use in PubMed conclusions",
        credit="Yu, Li and Wang (2019), EMNLP-IJCNLP",
        licence="GPL-3.0 for the repository; nothing separate for the data",
        repository="junwang4/causal-language-use-in-science",
        commit="7ca243a00ec07f1c63fd9ac5b0acc9cac3a6a596",
        files=(
            PublishedFile(
                name="pubmed_causal_language_use.csv",
                path="data/pubmed_causal_language_use.csv",
                size=414_298,
                sha256="f3e50fb07bfe9c9dcbbe3bbfcf0a27e71d460e06895b2867002a61c34ee1f202",
            ),
        ),
    ),
    "bc5cdr": CatalogueEntry(
        title="BC5CDR (BioCreative V chemical-disease relations)",
        credit="Li et al. (2016), Database",
        licence="Public domain",
        repository="patverga/bran",
        commit="32378da8ac339393d9faa2ff2d50ccb3b379e9a2",
        files=(
            PublishedFile(
                name="CDR_TrainingSet.PubTator.txt.gz",
                path="data/cdr/CDR_TrainingSet.PubTator.txt.gz",
                size=339_964,
                sha256="241ea22f23683247e4b469b7b3557aea331a2af918fdfb121bd79c6e61dea778",
            ),
            PublishedFile(
                name="CDR_DevelopmentSet.PubTator.txt.gz",
                path="data/cdr/CDR_DevelopmentSet.PubTator.txt.gz",
                size=338_411,
                sha256="9d665595c24d45271b99a53aea75eac611ee725ce6bf9d74cdb3f7987e2fef2d",
            ),
            PublishedFile(
                name="CDR_TestSet.PubTator.txt.gz",
                path="data/cdr/CDR_TestSet.PubTator.txt.gz",
                size=352_547,
                sha256="355e9895bd024554c4dc3cc923a99d2d0a199aec80fa7b60a615c84ba4517051",
            ),
        ),
    ),
    "sjogren": CatalogueEntry(
        title="Sjögren's syndrome abstracts and factors",
        credit="VanSchaik, Jain, Rajapuri, Cherian, Thyvalikakath and Chakraborty (2023), Heliyon 9, e19265",
        licence="The data follows its original licences; the text is PubMed abstracts",
        repository="palak-j/Sjogrens_syndrome",
        commit="906b3286304e6020c66a73a5b2408b92b1c1947b",
        files=(
            PublishedFile(
                name="pubmed_data_cleaned.csv",
                path="data/derived_data/pubmed_data_cleaned.csv",
                size=3_047_068,
                sha256="2d82f648160728cedbfa5d612cc9f500e2f4342daee5a678817166502837d7d5",
            ),
            PublishedFile(
                name="Annotations0-100.xlsx",
                path="data/annotated_data/Annotations0-100.xlsx",
                size=6_705,
                sha256="69049cdfd348d7630841b39eb7a07e4c3c1b195c2064c38fec73cf734e4c5682",
            ),
            PublishedFile(
                name="Annotations_101_2000.xlsx",
                path="data/annotated_data/Annotations_101_2000.xlsx",
                size=45_548,
                sha256="3deec01c9c584499a25b954ddd98f004de62ee24b0c780e285343375f2f307d6",
            ),
        ),
    ),
}
