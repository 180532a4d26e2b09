"""Tiny encoders with random weights, which train in moments and need no download."""

import string
from collections.abc import Sequence
from pathlib import Path

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
WORDS = """The the a of and in to from by with is was were we not near lies projects supplies causes follows
nerve nerves ganglion nucleus vagus stomach heart liver spleen colon bladder kidney lung fibres neurons"""
CHARACTERS = string.ascii_letters + string.digits + string.punctuation
VOCABULARY = list(dict.fromkeys([*SPECIAL, *CHARACTERS, *(f"##{each}" for each in CHARACTERS), *WORDS.split()]))
SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


def build_tiny_electra(folder: Path, vocabulary: Sequence[str] = VOCABULARY, **settings: object) -> Path:
    """The same three files as Bio-ELECTRA's repositories hold, with a cased vocabulary and no tokenizer config."""
    import torch
    from transformers import ElectraConfig, ElectraForPreTraining

    folder.mkdir(parents=True, exist_ok=True)
    config = ElectraConfig.from_dict({"vocab_size": len(vocabulary), "embedding_size": 24, **SHAPE, **settings})
    torch.manual_seed(0)
    torch.save(ElectraForPreTraining(config).state_dict(), folder / "pytorch_model.bin")
    config.to_json_file(folder / "config.json")
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    return folder


def build_tiny(kind: str, folder: Path, **settings: object) -> Path:
    """A "bert", "distilbert" or "roberta" checkpoint as transformers saves one, with a window of 64 tokens."""
    import torch
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import AutoConfig, AutoModel, BertTokenizer, PreTrainedTokenizerBase, RobertaTokenizer

    tokenizer: PreTrainedTokenizerBase
    if kind == "roberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
        tokenizer = RobertaTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}, merges=[])
    else:
        tokenizer = BertTokenizer(vocab={piece: number for number, piece in enumerate(VOCABULARY)}, do_lower_case=False)
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), max_position_embeddings=64, hidden_dim=64, **SHAPE | settings
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
