import { DuckDBInstance } from '@duckdb/node-api';

/** What DuckDB makes of a Parquet file: its columns' types, and a query's rows as JSON. The file is the table `file`. */
export async function readParquet(path, query = 'FROM file') {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false', threads: '1' });
  const connection = await instance.connect();
  try {
    await connection.run(`CREATE VIEW file AS FROM read_parquet('${path}')`);
    const all = async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJson();
    const types = (await all('DESCRIBE file')).map((column) => [column.column_name, column.column_type]);
    return { types: Object.fromEntries(types), rows: await all(query) };
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
