import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(__dirname, '../../real-errors/errors');

/** Makes an object with the classes and fields that test/real-errors/shape.mjs saved. */
function revived(shape) {
  if (typeof shape !== 'object' || shape === null) return shape;
  if (Array.isArray(shape)) return shape.map(revived);
  const { $class = [], ...fields } = shape;
  const base = $class.includes('Error') ? Error : Object;
  const [name = 'Object'] = $class;
  const Class = name === base.name ? base : { [name]: class extends base {} }[name];
  // Jest is slow to map a stack to its source.
  const object = base === Error ? Object.assign(Object.create(Class.prototype), { stack: name }) : new Class();
  return Object.assign(object, ...Object.entries(fields).map(([key, value]) => ({ [key]: revived(value) })));
}

/** What real clients threw: `{ client, title, isOutage, error }`. `isOutage` is model-labelled. */
export const COLLECTED = readdirSync(FOLDER)
  .flatMap((file) => readFileSync(join(FOLDER, file), 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line))
  .map((row) => ({ ...row, error: revived(row.error) }));

export const thrownBy = (client, title) => COLLECTED.find((row) => row.client === client && row.title === title).error;
