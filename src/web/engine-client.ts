// The page's side of one worker.
import { type Remote, wrap } from 'comlink';
import type { WebPageData } from '../report/html/web-page.ts';
import type { CommandName, Fields, QueryResult } from './query.ts';
import type { WorkerApi } from './worker.ts';

interface Connection {
  readonly worker: Worker;
  /** Rejects if the worker cannot start. */
  readonly api: Promise<{ readonly remote: Remote<WorkerApi> }>;
}

export class EngineClient {
  readonly #data: WebPageData;
  #connection: Connection | undefined;
  #isBusy = false;

  constructor(data: WebPageData) {
    this.#data = data;
  }

  /** Starts the worker, unless it is running. */
  startWorker(): Connection {
    if (this.#connection !== undefined) return this.#connection;
    const url = URL.createObjectURL(new Blob([this.#data.workerSource], { type: 'text/javascript' }));
    const worker = new Worker(url);
    const remote = wrap<WorkerApi>(worker);
    const api = new Promise<Awaited<Connection['api']>>((resolve, reject) => {
      worker.onerror = ({ message }) => reject(new Error(message ?? 'the browser did not start the worker'));
      remote.loadInput(this.#data.input).then(() => resolve({ remote }), reject);
    }).finally(() => URL.revokeObjectURL(url));
    this.#connection = { worker, api };
    return this.#connection;
  }

  /** Cancels the previous query, whose promise then never settles. */
  async runQuery<Name extends CommandName>(command: Name, fields: Fields<Name>): Promise<QueryResult> {
    this.cancelQuery();
    this.#isBusy = true;
    try {
      const { remote } = await this.startWorker().api;
      return await remote.runQuery(command, fields as Fields<CommandName>);
    } finally {
      this.#isBusy = false;
    }
  }

  /** The engine is synchronous, so only terminating its worker stops it. */
  cancelQuery(): void {
    if (!this.#isBusy) return;
    this.#connection?.worker.terminate();
    this.#connection = undefined;
    this.#isBusy = false;
  }
}
