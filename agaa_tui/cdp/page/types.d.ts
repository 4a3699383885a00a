// The watcher's files share one scope: profile.py joins them inside a function that takes these arguments.
declare const profile: Profile;
declare const setup: { binding: string; lease: number; prefix: string };

interface Profile {
  roots: { surface: string; selector: string; not_titled: string; beside: boolean }[];
  labels: Record<string, string[]>;
  patterns: Record<string, string>;
  selectors: Record<string, string[]>;
  headings: (Omit<KnownHeading, "pattern"> & { pattern: string })[];
  cards: { kind: string; texts: string[]; once: string; reject: string; access: string | null }[];
}

/** A heading of the profile. profile.toml explains the fields. */
interface KnownHeading {
  kind: string;
  pattern: RegExp;
  access: string | null;
  buttons: string[];
  options: boolean;
  adjacent: boolean;
  free_form: boolean;
}

/** A button-like element. `group` is its label's group in the profile, or empty. */
interface Control {
  element: HTMLElement;
  label: string;
  group: string;
  /** It is only styled as clickable, or it shows only an icon. */
  isPlain: boolean;
}

/** A line of text. `parts` are its pieces as written, one for each element. */
interface Line {
  text: string;
  parts: string[];
  block: Element;
}

/** What a part of the page holds. `lines` are its texts apart from buttons, options, commands and chat. */
interface Survey {
  element: Element;
  /** Set where the texts begin before the element. */
  scope?: Element | null;
  controls: Control[];
  lines: Line[];
  fragments: string[];
  commands: Element[];
  codes: Element[];
  boxes: HTMLTextAreaElement[];
  options: Element[];
  prose: Element[];
  hasText: boolean;
  hasComposer: boolean;
}

/** A known heading, and the part of the page that it heads. `captured` is the subject that it names. */
interface Heading {
  known: KnownHeading;
  heading: string;
  captured: string;
  card: Survey;
}

interface Piece {
  text: string;
  owner: Element | null;
}

/** A subject as one place shows it. It is `prompted` if a shell's prompt sign stood before it. */
interface Reading {
  text: string;
  folder: string;
  prompted: boolean;
  doubt: string;
}

/** A step of the conversation that may be waiting. Only a sure one can contradict a card. */
interface Step {
  part: Survey;
  command: Reading | null;
  isCommand: boolean;
  isSure: boolean;
}

interface CardText {
  text: string;
  is_block?: boolean;
  parts?: string[];
  doubt: string;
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

/** The fields of a Request that the page gives. See model/request.py. */
interface Facts {
  kind: string;
  label: string;
  subject: string;
  access?: string;
  outside_sandbox?: boolean;
  maybe_command?: boolean;
  unrecognised?: string;
  texts?: CardText[];
  arguments?: string;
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
  /** A fallback that shows the step which waits. */
  isTelling?: boolean;
  /** It stays while the agent goes on, as the bar of changed files does. */
  stands?: boolean;
  /** The subject on the card itself, where its step may show more. */
  shown?: string;
}

/** A prompt that we have given an id. */
interface Entry {
  id: string;
  identity: string;
  clicked: boolean;
  answering: boolean;
  stuck: boolean;
  prompt: Prompt;
  said: string;
  /** When it last turned ready or busy. */
  since: number;
  wasReady: boolean;
  hasGrown: boolean;
  lastClick?: Click;
  /** What Python is told of it, kept until it is read again or its state changes. */
  described?: { prompt: Prompt; state: string; text: string };
}

/** One of our clicks, and the nodes that the panel has gained and lost since. */
interface Click {
  at: number;
  face: string;
  added: Set<Node>;
  removed: Set<Node>;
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
  /** When something was last added to a panel, or taken from it. */
  lastChange: number;
  entries: WeakMap<Element, Entry>;
  /** What the user last typed into each text box. */
  typed: WeakMap<EventTarget, unknown>;
  clicks: Map<Entry, Click>;
  /** Whether a permission card of this page has waited for Submit after we picked an option. */
  picksNeedSubmit: boolean;
  stop?: () => void;
}

interface Order {
  id: string;
  choices: { text: string; role: string }[];
  note: string;
  again: boolean;
  /** Whether the request had a doubt when it was judged. */
  doubted: boolean;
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
