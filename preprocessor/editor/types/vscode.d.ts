// The part of the editor's API that the extension uses, so that checking types needs no package from npm.

declare module 'vscode' {
    interface Disposable { dispose(): void }
    interface ExtensionContext { subscriptions: Disposable[] }
    type Event<T> = (listener: (event: T) => unknown) => Disposable;
    class EventEmitter<T> { event: Event<T>; fire(event: T): void; dispose(): void }

    class Uri { static file(path: string): Uri; readonly scheme: string; readonly fsPath: string }
    class Position { constructor(line: number, character: number); readonly line: number; readonly character: number }
    class Range { constructor(start: Position, end: Position); readonly start: Position; readonly end: Position }
    class Location { constructor(uri: Uri, range: Range); uri: Uri; range: Range }
    interface WorkspaceFolder { readonly uri: Uri }

    interface TextDocument {
        readonly uri: Uri;
        readonly languageId: string;
        readonly lineCount: number;
        readonly isDirty: boolean;
        readonly isUntitled: boolean;
        getText(range?: Range): string;
        lineAt(line: number): { readonly text: string };
        save(): PromiseLike<boolean>;
    }
    interface TextDocumentContentChangeEvent { readonly range: Range; readonly text: string }
    interface TextDocumentChangeEvent {
        readonly document: TextDocument;
        readonly contentChanges: readonly TextDocumentContentChangeEvent[];
    }
    type DocumentSelector = readonly { language: string; scheme: string }[];

    enum DiagnosticSeverity { Error = 0, Information = 2 }
    class Diagnostic {
        constructor(range: Range, message: string, severity: DiagnosticSeverity);
        source?: string;
        relatedInformation?: { location: Location; message: string }[];
    }
    interface DiagnosticCollection extends Disposable {
        clear(): void;
        /** The entries of one file are merged. */
        set(entries: readonly [Uri, readonly Diagnostic[]][]): void;
    }

    interface Command { title: string; command: string; arguments?: unknown[] }
    class CodeLens { constructor(range: Range, command: Command); range: Range }

    enum CompletionItemKind { Function = 2, Keyword = 13 }
    class SnippetString { appendText(text: string): SnippetString; appendPlaceholder(text: string): SnippetString }
    class CompletionItem {
        constructor(label: { label: string; description?: string }, kind: CompletionItemKind);
        documentation?: string;
        insertText?: SnippetString;
    }

    enum TaskScope { Workspace = 2 }
    interface TaskDefinition { readonly type: string; [property: string]: unknown }
    class ProcessExecution { constructor(process: string, args: string[], options: { cwd: string }); process: string }
    class Task {
        constructor(definition: TaskDefinition, scope: WorkspaceFolder | TaskScope, name: string, source: string,
            execution: ProcessExecution, problemMatchers: string[]);
        definition: TaskDefinition;
        presentationOptions: { clear?: boolean; showReuseMessage?: boolean };
    }

    enum ViewColumn { Active = -1 }

    namespace commands {
        function executeCommand(command: string, ...rest: unknown[]): PromiseLike<unknown>;
        function registerCommand(command: string, callback: (...rest: any[]) => unknown): Disposable;
    }

    namespace languages {
        function createDiagnosticCollection(name: string): DiagnosticCollection;
        function match(selector: DocumentSelector, document: TextDocument): number;
        function registerCodeLensProvider(selector: DocumentSelector, provider: {
            onDidChangeCodeLenses: Event<void>;
            provideCodeLenses(document: TextDocument): CodeLens[];
        }): Disposable;
        function registerCompletionItemProvider(selector: DocumentSelector, provider: {
            provideCompletionItems(document: TextDocument, position: Position): PromiseLike<CompletionItem[]>;
        }): Disposable;
    }

    namespace tasks {
        const onDidEndTask: Event<{ readonly execution: { readonly task: Task } }>;
        function executeTask(task: Task): PromiseLike<unknown>;
    }

    namespace window {
        const activeTextEditor: { readonly document: TextDocument } | undefined;
        function createWebviewPanel(viewType: string, title: string, column: ViewColumn, options: {
            enableScripts?: boolean;
            enableFindWidget?: boolean;
            localResourceRoots?: readonly Uri[];
        }): { readonly webview: { html: string } };
        function showErrorMessage(message: string, ...actions: string[]): PromiseLike<string | undefined>;
    }

    namespace workspace {
        const isTrusted: boolean;
        const textDocuments: readonly TextDocument[];
        const workspaceFolders: readonly WorkspaceFolder[] | undefined;
        const onDidChangeConfiguration: Event<{ affectsConfiguration(section: string): boolean }>;
        const onDidChangeTextDocument: Event<TextDocumentChangeEvent>;
        const onDidCloseTextDocument: Event<TextDocument>;
        const onDidGrantWorkspaceTrust: Event<void>;
        const onDidOpenTextDocument: Event<TextDocument>;
        const onDidSaveTextDocument: Event<TextDocument>;
        function getConfiguration(section: string, scope: Uri): { get<T>(name: string, otherwise: T): T };
        function getWorkspaceFolder(uri: Uri): WorkspaceFolder | undefined;
        function openTextDocument(uri: Uri): PromiseLike<TextDocument>;
    }
}
