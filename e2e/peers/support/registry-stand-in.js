import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** As much of a schema registry as serializers and Sluice use. It accepts any schema. Set `status` to make it fail. */
export async function startRegistry() {
  const schemas = [];
  const registry = { url: '', status: 200, close: () => server.close().closeAllConnections() };
  const server = createServer(async (request, response) => {
    const [kind, name, id] = new URL(request.url, registry.url).pathname
      .slice(1)
      .split('/')
      .map(decodeURIComponent);
    if (kind === 'subjects' && request.method === 'POST') {
      const schema = await json(request);
      if (!schemas.some((each) => each.subject === name && each.schema === schema.schema))
        schemas.push({ ...schema, id: schemas.length + 1, subject: name, version: 1 });
    }
    const subjects = [...new Set(schemas.map(({ subject }) => subject))];
    const ofSubject = name ? schemas.findLast(({ subject }) => subject === name) : subjects;
    const found = kind === 'subjects' ? ofSubject : kind === 'schemas' ? schemas[id - 1] : undefined;
    response
      .writeHead(found ? registry.status : 404, { 'content-type': 'application/json' })
      .end(JSON.stringify(found ?? { error_code: 40401, message: 'Not found' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  registry.url = `http://127.0.0.1:${server.address().port}`;
  return registry;
}
