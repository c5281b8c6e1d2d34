// The part of Node.js that the extension uses.

declare module 'child_process' {
    /** `code` is the exit status, or an errno's name if the program did not start. */
    interface Failure { code?: number | string | null; signal?: string | null }
    interface Child { stdin: { on(event: 'error', listener: () => void): void; end(text: string): void } }
    function execFile(file: string, words: string[], options: { cwd: string; maxBuffer: number; signal?: AbortSignal },
        done: (failure: Failure | null, stdout: string, stderr: string) => void): Child;
}

declare module 'os' {
    function homedir(): string;
}

declare module 'path' {
    function basename(path: string): string;
    function dirname(path: string): string;
    function resolve(...paths: string[]): string;
}

interface AbortSignal { readonly aborted: boolean }
declare class AbortController { readonly signal: AbortSignal; abort(): void }
declare function setTimeout(callback: () => void, delayMs: number): unknown;
