const basePath = process.env.SLUICE_PAGES_BASE_PATH ?? '';

/** @type {import('next').NextConfig} */
const config = {
  basePath,
  env: { NEXT_PUBLIC_BASE_PATH: basePath },
  agentRules: false,
  devIndicators: false,
  // The notice of licences is made from them too. The package leaves them out.
  productionBrowserSourceMaps: true,
  poweredByHeader: false,
  images: { unoptimized: true },
  turbopack: {
    rules: { './lib/model/api/routes.ts': { loaders: ['./scripts/inline-exports.cjs'], as: '*.js' } },
  },
  // `npm test` runs the type checker, so a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
};

export default config;
