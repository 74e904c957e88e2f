"""What a model's tokens cost."""

from graphwright_nodes.kit import Connection, Json
from graphwright_nodes.support.models.providers import PROVIDERS


def cost_of(
    connection: Connection, input_tokens: int, output_tokens: int, cached: Json = None
) -> float | None:
    """In dollars, or None if the price isn't known. `cached` is LangChain's `input_token_details`."""
    if own := connection.prices.get(connection.model):
        return float(input_tokens * own["input"] + output_tokens * own["output"]) / 1e6
    return list_price(connection.model, input_tokens, output_tokens, cached, **price_source(connection))


def price_source(connection: Connection) -> Json:
    price_list = PROVIDERS[connection.provider].price_list
    return {"provider_id": price_list} if price_list else {"provider_api_url": connection.base_url}


def list_price(
    model: str, input_tokens: int, output_tokens: int, cached: Json = None, **provider: Json
) -> float | None:
    """With no `provider`, the model's name decides whose price it is."""
    import genai_prices

    read, written = ((cached or {}).get(key) or None for key in ("cache_read", "cache_creation"))
    usage = genai_prices.Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
    try:
        return float(genai_prices.calc_price(usage, model, **provider).total_price)
    except (LookupError, ValueError):
        return None
