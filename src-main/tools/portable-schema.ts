type Schema = Record<string, unknown>;

/** Also ends a schema that refers to itself. */
const MAX_DEPTH = 8;

const isSchema = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const schemasIn = (value: unknown) => (Array.isArray(value) ? value.filter(isSchema) : []);
const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const propertiesOf = (schema: Schema) => (isSchema(schema.properties) ? schema.properties : {});

/**
 * Reduces JSON Schema to what every provider takes: one `type`, `description`, string `enum`, `properties`, `required`
 * and `items`. It only guides the model; a call is still checked against the tool's own schema.
 */
export function portableSchema(schema: unknown, root: unknown = schema, depth = 0): Schema {
  const flat = flatten(schema, root, depth);
  const choices = 'const' in flat ? [flat.const] : listIn(flat.enum).filter((choice) => choice !== null);
  const named = [flat.type]
    .flat()
    .find((type) => ['string', 'number', 'integer', 'boolean', 'array', 'object'].includes(String(type)));
  const implied = flat.properties
    ? 'object'
    : flat.items
      ? 'array'
      : typeof choices[0] === 'number'
        ? 'number'
        : 'string';
  const type = depth >= MAX_DEPTH ? 'string' : (named ?? implied);
  const result: Schema = { type, ...(typeof flat.description === 'string' && { description: flat.description }) };

  if (type === 'string' && choices.length > 0 && choices.every((choice) => typeof choice === 'string'))
    result.enum = choices;
  if (type === 'array') result.items = portableSchema([flat.items ?? flat.prefixItems].flat()[0], root, depth + 1);
  if (type === 'object') {
    const properties = Object.entries(propertiesOf(flat));
    result.properties = Object.fromEntries(
      properties.map(([name, child]) => [name, portableSchema(child, root, depth + 1)]),
    );
    const required = [...new Set(listIn(flat.required))].filter((name) => properties.some(([key]) => key === name));
    if (required.length > 0) result.required = required;
  }
  return result;
}

/** Follows `$ref`, merges `allOf`, and turns alternatives into one schema that covers as much of them as it can. */
function flatten(schema: unknown, root: unknown, depth: number): Schema {
  if (!isSchema(schema) || depth > MAX_DEPTH) return {};
  const inner = (part: unknown) => flatten(part, root, depth + 1);
  const target =
    typeof schema.$ref === 'string'
      ? schema.$ref
          .split('/')
          .slice(1)
          .reduce((node, key) => (isSchema(node) ? node[key] : undefined), root)
      : undefined;
  const options = schemasIn(schema.anyOf ?? schema.oneOf)
    .map(inner)
    .filter(({ type }) => type !== 'null');
  const parts = [
    inner(target),
    ...schemasIn(schema.allOf).map(inner),
    ...(options.length > 0 ? [cover(options)] : []),
    schema,
  ];
  const properties = Object.assign({}, ...parts.map(propertiesOf)) as Schema;
  return {
    ...(Object.assign({}, ...parts) as Schema),
    ...(Object.keys(properties).length > 0 && { properties }),
    required: parts.flatMap((part) => listIn(part.required)),
  };
}

function cover(options: Schema[]): Schema {
  const { const: _one, enum: _some, ...first } = options[0] ?? {};
  const choices = options.map((option) => ('const' in option ? [option.const] : listIn(option.enum)));
  const names = new Set(options.flatMap((option) => Object.keys(propertiesOf(option))));
  const everyForm = (name: string) => ({ anyOf: options.map((option) => propertiesOf(option)[name]) });
  return {
    ...first,
    ...(choices.every((list) => list.length > 0) && { enum: choices.flat() }),
    ...(names.size > 0 && { properties: Object.fromEntries([...names].map((name) => [name, everyForm(name)])) }),
    required: listIn(first.required).filter((name) =>
      options.every((option) => listIn(option.required).includes(name)),
    ),
  };
}
