// The watcher's files share one scope: script.py joins them inside a function that takes these arguments.
declare const profile: Profile;
declare const setup: { binding: string; lease: number; prefix: string };

interface Profile {
  roots: { surface: string; selector: string; not_titled: string }[];
  labels: Record<string, string[]>;
  patterns: Record<string, string>;
  selectors: Record<string, string[]>;
  shapes: { kind: string; heading: string; buttons: string[]; options: boolean; adjacent: boolean }[];
}

interface Shape {
  kind: string;
  heading: RegExp;
  buttons: string[];
  options: boolean;
  adjacent: boolean;
}

/** A button-like element. `group` is its label's group in the profile, or empty. */
interface Control {
  element: HTMLElement;
  label: string;
  group: string;
}

/** What a part of the page holds. `lines` are its texts apart from buttons, commands and prose. */
interface Survey {
  element: Element;
  controls: Control[];
  lines: { text: string; block: Element }[];
  fragments: string[];
  commands: Element[];
  codes: Element[];
  hasText: boolean;
}

/** A known heading, and the part of the page that it heads. `captured` is the subject that it names. */
interface Heading {
  shape: Shape;
  heading: string;
  captured: string;
  card: Survey;
  scope?: Element | null;
}

/** A choice, and how to make it: `pick` an option or `open` a menu first, then `press`. */
interface Action {
  text: string;
  role: "once" | "wider" | "reject" | "option" | "write_in" | "other";
  takes_note?: boolean;
  pick?: HTMLElement;
  open?: HTMLElement;
  press?: HTMLElement;
}

interface Facts {
  kind: string;
  label: string;
  subject: string;
  heading?: string;
  detail?: string;
  folder?: string;
  causes?: string[];
  doubt?: string;
  multi_select?: boolean;
  page?: string;
}

/** A prompt as read just now. `key` is the element that identifies it; a change within `card` rereads it. */
interface Prompt {
  key: Element;
  card: Element;
  /** Watched in place of `card`, when the prompt's text begins outside it. */
  scope?: Element | null;
  ready: boolean;
  facts: Facts;
  actions: Action[];
  /** Parts of its identity beyond kind, subject, folder and cause. */
  variant?: string;
  note?: HTMLTextAreaElement | HTMLInputElement | null;
  /** Listed only while nothing else explains why the panel waits. */
  fallback?: boolean;
}

/** A prompt that we have given an id. */
interface Entry {
  id: string;
  identity: string;
  clicked: boolean;
  answering: boolean;
  stuck: boolean;
  prompt: Prompt;
  description: string;
}

/** An element that may belong to a prompt. */
interface Anchor {
  element: Element;
  scope: Element | null;
  prompt: Prompt | null;
}

/** What outlives one watcher, so that a reconnection never clicks twice. */
interface Memory {
  token: string;
  counter: number;
  lastInput: number;
  entries: WeakMap<Element, Entry>;
  stop?: () => void;
}

interface Order {
  id: string;
  choices: { text: string; role: string }[];
  note: string;
  again: boolean;
  deadline: number;
}

interface Result {
  state: "clicked" | "stale" | "late" | "no_choice";
  reason?: string;
}

/** The place of a mutation. `owner` is the control, sidebar row or title that it is part of. */
interface Site {
  target: Node;
  element: Element | null;
  owner: Element | null | undefined;
  inRoot: boolean;
  inProse: boolean;
}
