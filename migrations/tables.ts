import { Table, type QueryRunner } from 'typeorm';

type ColumnType = 'text' | 'bigint' | 'bytes';

interface Layout {
  key: string[];
  /** A type that ends in `?` may be null. */
  columns: Record<string, ColumnType | `${ColumnType}?`>;
  indexes?: { columnNames: string[]; isUnique?: boolean; where?: string }[];
  /** Keeps SQLite from storing the key of a narrow table twice. */
  narrow?: boolean;
}

export async function createTable(runner: QueryRunner, name: string, layout: Layout): Promise<void> {
  const bytes = runner.dataSource.options.type === 'postgres' ? 'bytea' : 'blob';
  const columns = Object.entries(layout.columns).map(([column, type]) => ({
    name: column,
    type: type.replace('?', '').replace('bytes', bytes),
    isNullable: type.endsWith('?'),
    isPrimary: layout.key.includes(column),
  }));
  const indices = layout.indexes?.map((index) => ({ ...index, name: `${name}_by_${index.columnNames.join('_')}` }));
  await runner.createTable(new Table({ name, columns, indices, withoutRowid: layout.narrow }));
}

export async function dropTables(runner: QueryRunner, names: string[]): Promise<void> {
  for (const name of names) await runner.dropTable(name);
}
