defaultProject: shop
defaultDataset: marts
defaultAssertionDataset: checks
defaultLocation: EU
dataformCoreVersion: 3.5.0
