"""Draws what `tracerook tui --demo` shows in a pseudo-terminal as a PNG. Needs pyte, Pillow and DejaVu Sans Mono.

python3 docs/images/render.py target/debug/tracerook docs/images/approval.png --keys 4 --size 100x25
"""

import argparse
import fcntl
import os
import pty
import select
import struct
import subprocess
import tempfile
import termios
import time

import pyte
from PIL import Image, ImageColor, ImageDraw, ImageFont

Colour = tuple[int, ...]
WIDTH, HEIGHT, MARGIN, FONT_SIZE = 15, 29, 20, 25
# The text, the background, and the one colour that the dashboard leaves to the terminal.
THEMES = {"dark": ("#d8dee4", "#14181d", "#56c271"), "light": ("#1f2328", "#ffffff", "#1a7f37")}


class Screen(pyte.Screen):
    """pyte knows no faint text, so italics stand in for it."""

    def select_graphic_rendition(self, *attrs: int, **_: bool) -> None:
        super().select_graphic_rendition(*{(2,): (3,), (22,): (22, 23)}.get(attrs, attrs))


def capture(program: str, keys: str, columns: int, rows: int) -> Screen:
    screen = Screen(columns, rows)
    stream = pyte.ByteStream(screen)
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        variables = {"HOME": home, "TERM": "xterm-256color", "TZ": os.environ.get("TZ", "UTC")}
        command = [program, "tui", "--demo"]
        child = subprocess.Popen(command, stdin=slave, stdout=slave, env=variables, start_new_session=True)
        select.select([master], [], [], 30)
        # A comma is a wait.
        for key in f",{keys},":
            if key != ",":
                os.write(master, key.encode())
            until = time.monotonic() + (0.7 if key == "," else 0.03)
            while select.select([master], [], [], max(0, until - time.monotonic()))[0]:
                stream.feed(os.read(master, 1 << 16))
        child.kill()
        child.wait()
    return screen


def paint(screen: Screen, theme: str) -> Image.Image:
    text, paper, green = (ImageColor.getrgb(colour) for colour in THEMES[theme])
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", FONT_SIZE) for weight in ("", "-Bold")]
    image = Image.new("RGB", (screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN), paper)
    draw = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            x, y = MARGIN + column * WIDTH, MARGIN + row * HEIGHT
            ink: Colour = {"default": text, "00cd00": green}.get(cell.fg) or ImageColor.getrgb(f"#{cell.fg}")
            if cell.italics:
                ink = tuple((3 * own + 2 * behind) // 5 for own, behind in zip(ink, paper))
            if cell.reverse:
                draw.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), ink)
                ink = paper
            is_drawing = "\u2500" <= cell.data <= "\u259f"
            draw.text((x, y), cell.data, ink, fonts[cell.bold and not is_drawing])
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("picture")
    parser.add_argument("--keys", default="")
    parser.add_argument("--size", default="100x25")
    parser.add_argument("--theme", choices=THEMES, default="dark")
    arguments = parser.parse_args()
    columns, rows = map(int, arguments.size.split("x"))
    picture = paint(capture(arguments.program, arguments.keys, columns, rows), arguments.theme)
    picture.quantize(128).save(arguments.picture, optimize=True)


if __name__ == "__main__":
    main()
