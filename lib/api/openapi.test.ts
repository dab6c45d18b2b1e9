import { expect, it } from 'vitest';
import { openApiDocument } from './openapi';

it('explains every field and parameter, in its schema or in the glossary', () => {
  const unexplained = new Set();
  JSON.stringify(openApiDocument({ version: '1', basePath: '' }), (key, node) => {
    const fields =
      key === 'properties'
        ? Object.entries(node)
        : typeof node?.in === 'string'
          ? [[node.name, node.schema]]
          : [];
    for (const [name, { description }] of fields) if (!description) unexplained.add(name);
    return node;
  });
  expect([...unexplained]).toEqual([]);
});
