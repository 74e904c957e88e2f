"""Downloads SmolLM2-135M-Instruct and writes it in llama.cpp's format. Usage: make_gguf.py OUT.gguf"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights are in)
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def fetch_json(name):
    return json.loads(Path(hf_hub_download(MODEL, name)).read_bytes())


def describe(writer, config):
    for add, key in [
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ]:
        add(config[key])


def add_tokenizer(writer):
    tokenizer_file = Path(hf_hub_download(MODEL, "tokenizer.json"))
    hf_hub_download(MODEL, "tokenizer_config.json")
    tokenizer = json.loads(tokenizer_file.read_bytes())
    by_id = {id: token for token, id in tokenizer["model"]["vocab"].items()}
    control = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    ids = range(len(by_id))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[id] for id in ids])
    writer.add_token_types([gguf.TokenType.CONTROL if id in control else gguf.TokenType.NORMAL for id in ids])
    gguf.SpecialVocab(tokenizer_file.parent, load_merges=True).add_to_gguf(writer)


def interleave(weights, heads):
    """Hugging Face keeps each head's two rotary halves apart, and llama.cpp alternates their rows."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1).ravel()
    return weights[rows]


def main(out):
    config = fetch_json("config.json")
    writer = gguf.GGUFWriter(out, "llama")
    describe(writer, config)
    add_tokenizer(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, stored in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        weights = stored.astype(np.float32)
        if heads := rotary.get(name.split(".")[-2]):
            weights = interleave(weights, heads)
        kind = gguf.GGMLQuantizationType["F32" if weights.ndim == 1 else "Q8_0"]
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1])
