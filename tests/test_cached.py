import threading

from agaa_tui.cached import cached_property


def test_a_value_is_worked_out_once_and_a_slow_one_stalls_no_other_object():
    has_begun, may_go_on, calls = threading.Event(), threading.Event(), []

    class Case:
        @cached_property
        def verdict(self):
            calls.append(self)
            if self is slow:
                has_begun.set()
                calls.append(may_go_on.wait(10))
            return len(calls)

    slow, quick = Case(), Case()
    thread = threading.Thread(target=lambda: slow.verdict)
    thread.start()
    has_begun.wait(10)
    assert (quick.verdict, quick.verdict) == (2, 2)
    may_go_on.set()
    thread.join()
    assert calls == [slow, quick, True]
