from typing import Any

from markdown_it import MarkdownIt

import reeve_worker


def run(input: dict[str, Any], task: reeve_worker.Task) -> dict[str, str]:
    return {"html": MarkdownIt("js-default").render(input["markdown"])}


if __name__ == "__main__":
    reeve_worker.main(run)
