"""The arguments and redirects of a PowerShell command."""

import re

from msgspec.structs import replace

from agaa_tui.policy.parts import Word
from agaa_tui.policy.shells.inner import Unreadable
from agaa_tui.policy.shells.powershell_values import BLANK_LINES, BLANKS, ValueReader, literal

_REDIRECT = re.compile(r"[1-6*]?>(?:&[12]|(>?))")
_BARE = re.compile(r"[^\s;|&(){},'\"`$]+")
_PARAMETER = re.compile(r"-[A-Za-z]+:(?!\$(?:true|false)\b)", re.IGNORECASE)
_VERBATIM = re.compile(r"--%(?=[ \t])([^\n|&]*)")
_REVISION = re.compile(r"\{(?:-?\d+|u|upstream|push)\}")  # As in git's `stash@{0}`.
_COMMA = re.compile("," + BLANK_LINES.pattern, re.DOTALL)


class ArgumentReader(ValueReader):
    """Reads words as a command takes them, where text needs no quotes."""

    def _argument(self, splits: bool) -> list[Word]:
        if self.take(_COMMA):
            return []
        if verbatim := self.take(_VERBATIM):
            texts = (text.replace('"', "") for text in re.findall(r'(?:"[^"]*"?|[^\s"])+', verbatim[1]))
            return [Word(text, "%" in text, literal(text).wildcard) for text in texts]
        if splits and (parameter := self.take(_PARAMETER)):
            return [Word(parameter[0][:-1])]
        if self.peek() == "<" or not (words := self._word(splits=splits)):
            raise self.unexpected()
        return words

    def _word(self, *, splits: bool) -> list[Word]:
        """One argument. `splits` ends it at a comma, as a cmdlet would."""
        start, opener = self.at, self.peek()
        words = self.value(in_expression=False) or []
        if words and opener != "$" and not (opener in "'\"" and self.peek() in ("\\", "/")):
            return words
        text = "".join(word.text for word in words)
        computed = any(word.computed for word in words) or (opener == "@" and not words)
        while True:
            at = self.at
            if words and self.peek() == ">":
                break
            if bare := self.take(_BARE):
                text += bare[0]
            elif string := self.string():
                text, computed = text + string.text, computed or string.computed
            elif self.expansion():
                piece = self.text[at : self.at]
                text, computed = text + piece, computed or piece.lower() not in ("$true", "$false")
            elif self.peek() == "`":
                if text.startswith("-") or self.text[at + 1 : at + 2] in ("\n", ""):
                    raise self.unexpected()  # Glued to a word, it may or may not continue the line.
                text += self.text[at + 1]
                self.at += 2
            elif self.skip("$") or (not splits and self.skip(",")):
                text += self.text[at]
            elif text.endswith("@") and self.peek() == "{":
                if not (braces := self.take(_REVISION)):
                    raise self.unexpected()
                text += braces[0]
            else:
                break
        if ">" in self.text[start : self.at] and (
            hidden := re.search(r"^[^'\"]*?>", self.text[start : self.at])
        ):
            raise Unreadable("it is not clear whether a > redirects", (start, start + hidden.end()))
        expression = any(word.expression for word in words)
        return (
            [Word(text, computed, literal(text).wildcard, expression=expression)] if self.at > start else []
        )

    def _redirect(self, writes: list[Word]) -> bool:
        redirect = self.take(_REDIRECT)
        if redirect and redirect[1] is not None:
            self.take(BLANKS)
            if not (target := self._word(splits=False)):
                raise self.unexpected()
            writes += (replace(word, appended=bool(redirect[1])) for word in target)
        return redirect is not None
