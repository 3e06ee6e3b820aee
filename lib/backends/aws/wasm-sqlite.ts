/**
 * Stands in for libsql in the API function's bundle, which can hold no native code and searches all the same. It has only what
 * `openSqlite` uses.
 */
import sqlite from 'node-sqlite3-wasm';

type Values = Parameters<sqlite.Database['all']>[1];

export default class Database extends sqlite.Database {
  get open(): boolean {
    return this.isOpen;
  }

  /** A statement of its own would have to be freed by hand. */
  override prepare(sql: string): sqlite.Statement {
    const all = (values: Values): unknown[] => {
      const statement = super.prepare(sql);
      try {
        return statement.all(values);
      } finally {
        statement.finalize();
      }
    };
    return { all, get: (values: Values) => all(values)[0] } as sqlite.Statement;
  }
}
