"""Everyday headings, for a group whose members share a subject but no word."""

TOPICS = tuple(
    " ".join(each.split())
    for each in """
    Accounts, Animals, Architecture, Art, Astronomy, Baking, Banking, Bills, Biology, Birds, Books,
    Budget, Bugs, Business, Camping, Career, Cars, Characters, Chemistry, Children, Cities,
    Cleaning, Climate, Clothing, Colours, Combat, Computers, Cooking, Countries, Crafts, Customers,
    Cycling, Databases, Deployment, Design, Desserts, Documentation, Drinks, Economics, Education,
    Electronics, Energy, Engineering, Equipment, Events, Exercise, Family, Farming, Films, Finance,
    Fish, Flowers, Food, Friends, Fruit, Furniture, Games, Gardening, Geography, Geology, Gifts,
    Health, Herbs, Hiking, Hiring, History, Holidays, Home repair, Housing, Infrastructure, Insects,
    Insurance, Investing, Languages, Law, Literature, Machine learning, Magic, Marketing,
    Mathematics, Medicine, Meetings, Mental health, Metals, Monsters, Music, Musical instruments,
    Mythology, Nature, Networking, Nutrition, People, Performance, Pets, Philosophy, Photography,
    Physics, Places, Planets, Planning, Plants, Politics, Pricing, Productivity, Programming,
    Programming languages, Psychology, Recipes, Relationships, Religion, Research, Running, Sailing,
    Sales, School, Science, Security, Shopping, Sleep, Social media, Software, Space, Sports,
    Statistics, Taxes, Television, Testing, Tools, Transport, Travel, Trees, Vegetables, Vehicles,
    Version control, Weapons, Weather, Web development, Work, Writing
    """.split(",")
)
