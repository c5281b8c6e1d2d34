// What `gputune check --json` prints, as far as it is used here, and what the extension's parts hand to one another.

interface Answer {
    format: number;
    diagnostics: Finding[];
    /** Empty while there are errors. */
    sites: Site[];
    can_run: boolean;
    clauses: Clause[];
}

/** Lines and columns start at 1, columns count code points, and the end is exclusive. */
interface Finding {
    file: string;
    line: number;
    column: number;
    end_line: number;
    end_column: number;
    severity: 'error' | 'note';
    message: string;
}

interface Site {
    name: string;
    kind: 'launch' | 'region' | 'test';
    file: string;
    line: number;
    directive_line: number;
    summary: string;
    last?: Result | null;
}

interface PlacedSite extends Site {
    /** Of its lens, counted from 0 as the editor does. */
    row: number;
}

interface Result {
    summary: string;
    /** The path of the log. */
    run: string;
    site: string;
}

interface Clause {
    name: string;
    example: string;
    purpose: string;
    is_for_tests: boolean;
}

interface Setup {
    command: string;
    folder: string;
    /** `--` and the options for nvcc, if there are any. */
    lastWords: string[];
}

/** What is known of an open file. Its findings and sites may be in its headers. */
interface Checked {
    document: import('vscode').TextDocument;
    findings: Finding[];
    sites: PlacedSite[];
    canRun: boolean;
}

interface Target {
    file: import('vscode').Uri;
    kernel?: string;
}
