"""Everyday headings, for a group whose members share a subject but no word."""

TOPICS = tuple(
    " ".join(each.split())
    for each in """
    Accounts, Animals, Architecture, Art, Astronomy, Authentication, Backups, Baking, Banking,
    Beekeeping, Bills, Biology, Birds, Birdwatching, Board games, Books, Budget, Bugs, Business,
    Camping, Car maintenance, Cars, Cats, Characters, Chemistry, Chess, Children, Cities, Cleaning,
    Climate, Clothing, Coffee, Colours, Combat, Computers, Cooking, Countries, Crafts, Customers,
    Cycling, Databases, Deployment, Design, Desserts, Documentation, Dogs, Drinks, Economics,
    Education, Electronics, Energy, Engineering, Equipment, Exercise, Family, Farming, Films,
    Finance, Fish, Fishing, Flowers, Food, Friends, Fruit, Furniture, Games, Gardening, Geography,
    Geology, Gifts, Health, Herbs, Hiking, Hiring, History, Holidays, Home repair, Housing,
    Infrastructure, Insects, Insurance, Investing, Job search, Knitting, Languages, Law,
    Literature, Machine learning, Magic, Marketing, Mathematics, Medicine, Meetings, Mental health,
    Metals, Monitoring, Monsters, Moving house, Music, Musical instruments, Mythology, Nature,
    Networking, Nutrition, Painting, Parenting, People, Performance, Personal finance, Pets,
    Philosophy, Photography, Physics, Places, Planets, Planning, Plants, Politics,
    Pottery, Pricing, Productivity, Programming, Programming languages, Psychology, Public
    transport, Recipes, Relationships, Religion, Research, Sailing, Sales, School, Science,
    Security, Shopping, Sleep, Social media, Software, Space, Sports, Statistics, Taxes, Television,
    Testing, Tools, Travel, Trees, Vegetables, Vehicles, Version control, Weapons, Weather, Web
    development, Wedding, Wine, Woodworking, Work, Writing
    """.split(",")
)
