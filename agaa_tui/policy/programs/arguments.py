"""Reads a command's arguments by its row, with one reader for each style of flags.

The readers are generous, and say so: whatever they had to guess is also noted as unexplained.
"""

import re

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.invocation import NO_ROW, Invocation, Value
from agaa_tui.policy.programs.rows import Flag, flags_in

_TAKES_DASHES = ("pattern", "prose", "bash", "powershell")
_LIKE_A_FLAG = re.compile(r"--|-[A-Za-z]")
_SWITCHES = re.compile(r"(?:/[\w?+-]{1,10}(?::[^/]*)?)+")  # `/s/q` or `/XD:x`
_PARAMETER = re.compile(r"(-[A-Za-z]+)(?::(.*))?", re.DOTALL)
_COMMON_PARAMETERS = "-ErrorAction|-ea= -WarningAction= -Verbose"
# A parameter that a cmdlet's row does not list takes a value, unless it starts one of these.
_USUAL_SWITCHES = """-recurse -force -whatif -confirm -debug -passthru -append -nonewline -noclobber -raw
    -file -directory -hidden -usebasicparsing -container -wait -update -asbytestream -quiet -list
    -notypeinformation -rf -fr"""


def read_arguments(call: Invocation) -> None:
    if call.row.style == "cmdlet":
        _read_parameters(call)
        return
    _Reader(call).read()
    roles = call.row.operands.split()[1 if call.has(call.row.instead) else 0 :]
    for word in call.operands:
        if not roles:
            call.unexplained.append(word.text)
            continue
        role = roles[0] = roles[0].replace("+", "*")
        call.given.append(Value(role.rstrip("*!"), word))
        del roles[: not role.endswith("*")]
    if any(role.endswith(("!", "+")) for role in roles):
        call.unexplained.append("")


class _Reader:
    """For every style but that of cmdlets."""

    def __init__(self, call: Invocation) -> None:
        self.call, self.at = call, 0
        self.after_unknown = False  # The next word may be the value of a flag that the row does not list.
        self._begin_row()

    def _begin_row(self) -> None:
        row = self.call.row
        self.table = flags_in(f"{row.options} {row.flags}", row.style)
        roles = row.operands.split()
        self.command_at = roles.index("command") if "command" in roles else None
        self.may_go_deeper = True

    def read(self) -> None:
        call = self.call
        while self.at < len(call.words):
            word, after_unknown = call.words[self.at], self.after_unknown
            self.after_unknown = False
            if self.may_go_deeper and not word.computed and self._subcommand(after_unknown):
                continue
            self.at += 1
            if call.before_dashes is None and self._flags(word):
                continue
            if len(call.operands) == self.command_at:
                call.commands.append(slice(self.at - 1, None))
                call.positions += ((each, after_unknown) for each in call.rest)
                return
            call.operands.append(word)
            call.positions.append((word, after_unknown))
            if self.may_go_deeper and not after_unknown:
                self._end_options()

    def _subcommand(self, after_unknown: bool) -> bool:
        call = self.call
        words = call.words[self.at : self.at + (2 if call.texts[self.at].startswith("-") else 1)]
        name = call.catalogue.subcommand(call.name, [word.text for word in words])
        if name is None:
            return False
        self._end_options()
        call.unexplained += call.written_flags[:1]
        call.operands.clear()
        if name[:-1] == call.name:
            call.positions.append((words[-1], after_unknown))
            call.rows.append(call.catalogue.row(name) or NO_ROW)
        else:  # An alias, such as `python -m pip`.
            call.positions = [(Word(text), False) for text in name[1:]]
            call.rows = [call.catalogue.row(name[: end + 1]) or NO_ROW for end in range(len(name))]
        call.name, call.named, self.at = name, call.named + len(words), self.at + len(words)
        self._begin_row()
        return True

    def _end_options(self) -> None:
        """The `-C` of `git -C api branch` is not that of `git branch -C`."""
        call, row = self.call, self.call.row
        self.may_go_deeper, self.table = False, flags_in(row.flags, row.style)
        if options := flags_in(row.options, row.style).keys() - self.table.keys():
            call.flags -= options
            call.written_flags = [
                text for text in call.written_flags if options.isdisjoint((text[:2], text.partition("=")[0]))
            ]
            call.given = [
                value._replace(flag=("",)) if options.intersection(value.flag) else value
                for value in call.given
            ]

    def _flags(self, word: Word) -> bool:
        """Takes the flags in this word, if it is flags."""
        call, text, style = self.call, word.text, self.call.row.style
        if style == "plain":
            return False
        if style == "slash":
            return self._switches(word)
        if text.startswith("+") and "+o" in self.table:
            text = f"-{text[1:]}"
        if text == "--" and style == "dash":
            call.before_dashes, self.may_go_deeper = len(call.operands), False
            return True
        if (not text.startswith("-") and text not in self.table) or text == "-":
            return text == "-" and self.command_at is not None and not self.call.row.launches
        call.written_flags.append(text)
        if text.startswith("--") or style == "word":
            self._whole_flag(word)
        else:
            self._cluster(word, text)
        return True

    def _whole_flag(self, word: Word) -> None:
        name, equals, value = word.text.partition("=")
        if flag := self.table.get(name):
            self._take(flag, word, value if equals else None)
            return
        self._unknown(name, takes_next=not equals)
        if name.startswith("--"):
            meant = {flag for full, flag in self.table.items() if full.startswith(name)}
            if len(meant) == 1:
                self._take(meant.pop(), word, value if equals else None, sure=False)
        elif (flag := self.table.get(name[:2])) and flag.role:  # As in `gcc -oout`.
            self._take(flag, word, word.text[2:])

    def _cluster(self, word: Word, text: str) -> None:
        unknown: list[str] = []
        for piece in re.finditer(r"(?s)\d+|.", text[1:]):
            name = f"-{piece[0]}"
            flag = self.table.get(name) or (self.table.get("-#") if piece[0].isdigit() else None)
            if flag is None and not piece[0].isalnum():  # No cluster after all, as in `-I/usr/include`.
                self.call.unexplained.append(text)
                self.after_unknown = "=" not in text
                return
            if flag is None:
                unknown.append(name)
            elif not flag.role:
                self.call.flags.update(flag.names)
            else:
                for each in unknown:
                    self._unknown(each)
                attached = text[piece.end() + 1 :]
                self._take(flag, word, attached.removeprefix("=") if attached else None, sure=not unknown)
                return
        for each in unknown:
            self._unknown(each)

    def _switches(self, word: Word) -> bool:
        """Windows programs take `-s` for `/s`, and Git Bash is given `//s`."""
        call, text = self.call, word.text
        spelled, colon, value = text.partition(":")
        names = [f"/{name}" for name in spelled[1:].lower().removeprefix("/").split("/")]
        is_known = names[0] in self.table
        if not text.startswith(("/", "-")) or not (is_known or text[0] == "-" or _SWITCHES.fullmatch(text)):
            return False
        call.written_flags.append(text)
        for name in names:
            if flag := self.table.get(name):
                self._take(flag, word, value if colon else None)
            else:
                self._unknown(name if text[0] == "/" else text)
        may_be_path = text[0] == "/" and (len(names) > 1 or call.part.shell == "bash")
        return is_known or not may_be_path

    def _unknown(self, name: str, *, takes_next: bool = True) -> None:
        self.call.flags.add(name)
        self.call.unexplained.append(name)
        self.after_unknown = takes_next

    def _take(self, flag: Flag, word: Word, attached: str | None, *, sure: bool = True) -> None:
        """Unless it is `sure` that this is the flag, its value also counts as an operand."""
        call, is_wrapper = self.call, self.command_at is not None
        call.flags.update(flag.names)
        self.after_unknown = not (sure or is_wrapper) and attached is None
        if flag.role == "command":
            call.unexplained += [word.text] if attached is not None else []
            self._command(flag)
        elif flag.role and attached is not None:
            call.given.append(Value(flag.role, with_text(word, attached), flag.names, word))
        elif flag.role:
            for value in call.words[self.at : self.at + flag.values]:
                # In some version of the program the value may be optional.
                if _LIKE_A_FLAG.match(value.text) and flag.role not in _TAKES_DASHES and not is_wrapper:
                    call.unexplained.append(f"{word.text} {value.text}")
                    return
                call.given.append(Value(flag.role, value, flag.names))
                self.at += not self.after_unknown

    def _command(self, flag: Flag) -> None:
        call, start, texts = self.call, self.at, self.call.texts
        while (
            self.at < len(texts) and texts[self.at] != ";" and texts[self.at - 1 : self.at + 1] != ["{}", "+"]
        ):
            call.given.append(Value("command", call.words[self.at], flag.names))
            self.at += 1
        call.commands.append(slice(start, self.at))
        self.at += 1


def _read_parameters(call: Invocation) -> None:
    table = flags_in(f"{call.row.flags} {_COMMON_PARAMETERS}", "cmdlet")
    lists: list[tuple[Flag | None, list[Word]]] = []  # Each value, which may be a list, with its parameter.
    waiting = None
    for word in call.words:
        parameter = None if word.computed or waiting else _PARAMETER.fullmatch(word.text)
        if word.continues_list and lists:
            lists[-1][1].append(word)
        elif parameter:
            flag = _parameter(call, table, parameter[1].lower())
            call.written_flags.append(word.text)
            if flag.role and parameter[2]:
                lists.append((flag, [with_text(word, parameter[2])]))
            elif flag.role:
                waiting = flag
        else:
            lists.append((waiting, [word]))
            waiting = None
    positions = [table[name.lower()] for name in call.row.operands.split()]
    named = {flag for flag, _ in lists}
    free = [flag for flag in positions if flag not in named] or positions[-1:]
    for known, words in lists:
        if known is None:
            call.operands += words
            call.positions += ((word, False) for word in words)
        if bound := known or (free.pop(0) if len(free) > 1 else next(iter(free), None)):
            call.given += (Value(bound.role, word, bound.names) for word in words)
        else:
            call.unexplained.append(words[0].text)


def _parameter(call: Invocation, table: dict[str, Flag], name: str) -> Flag:
    """PowerShell accepts any start of a parameter's name that leaves no doubt."""
    meant = (
        [table[name]] if name in table else [flag for full, flag in table.items() if full.startswith(name)]
    )
    call.flags.update(each for flag in meant for each in flag.names)
    if len({flag.role for flag in meant}) == 1:
        return meant[0]
    call.unexplained.append(name)
    is_switch = any(not flag.role for flag in meant) or f" {name}" in f" {_USUAL_SWITCHES}"
    return Flag((name,), "", 0) if is_switch else meant[0] if meant else Flag((name,), "text", 1)
